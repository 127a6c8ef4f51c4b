import assert from "node:assert";
import cart from "@shop/cart";

assert.equal(cart([250, 100]), 350);
