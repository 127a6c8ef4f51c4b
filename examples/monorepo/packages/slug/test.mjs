import assert from "node:assert";
import slug from "@shop/slug";

assert.equal(slug("Blue Mug"), "blue-mug");
