import assert from "node:assert";
import money from "@shop/money";

assert.equal(money(350), "3.50");
