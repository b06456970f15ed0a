/**
 * Files with blocks to anchor. In each, `«Name|…»` goes around the lines of one, from its first line, and `«|…»` around
 * a block that has no name. Every block has `OLD` in it, on its last line or the one before where it can.
 */
export const BLOCKS = {
  "Cart.kt": `package shop

«LIMIT|const val LIMIT = "OLD"»

class Cart(val items: List<Item>) {
    companion object {
        «Cart.EMPTY|val EMPTY = listOf(
            "OLD",
        )»
    }

    «Cart.total|@Throws(Overflow::class)
    fun total(rate: Int): Int {
        val sum = items.sumOf { it.price }
        return sum * rate + OLD
    }»

    «Cart.is empty|fun \`is empty\`() =
        items.size == OLD»
}
`,
  "Cart.swift": `«limit|let limit = "OLD"»

struct Cart {
    «Cart.init|init(items: [Item]) {
        self.items = OLD
    }»

    «Cart.isEmpty|var isEmpty: Bool {
        items.count == OLD
    }»
}

extension Cart {
    «Cart.total|func total(at rate: Int) -> Int {
        let sum = items.count
        return sum * rate + OLD
    }»
}
`,
  "Cart.scala": `object Cart {
  «Cart.Limit|val Limit = "OLD"»

  «Cart.total|def total(items: List[Item]): Int = {
    val sum = items.map(_.price).sum
    sum + OLD
  }»
}

class CartSuite extends FunSuite {
  «CartSuite.starts empty|test("starts empty") {
    assert(Cart.total(Nil) == OLD)
  }»
}
`,
  "cart.ex": `defmodule Shop.Cart do
  «Shop.Cart.limit|@limit "OLD"»

  @doc "Adds up."
  «Shop.Cart.total|def total([]), do: 0

  def total([item | rest]) when item > 0 do
    item + total(rest) + OLD
  end»

  «Shop.Cart.starts empty|test "starts empty", %{cart: cart} do
    assert total(cart) == OLD
  end»
end
`,
  "cart.dart": `«limit|const limit = 'OLD';»

class Cart {
  «Cart.empty|static const empty = [
    OLD,
  ];»

  «Cart.total|@override
  int total(int rate) {
    final sum = items.length;
    return sum * rate + OLD;
  }»
}

void main() {
  «main.starts empty|test('starts empty', () {
    expect(Cart().total(1), OLD);
  });»
}
`,
  "cart.lua": `«LIMIT|local LIMIT = "OLD"»

«Cart.total|function Cart:total(rate)
  local sum = #self.items
  return sum * rate + OLD
end»

«Cart.clear|Cart.clear = function(self)
  self.items = OLD
end»

«starts empty|it("starts empty", function()
  assert.equal(OLD, Cart:total(1))
end)»
`,
  "main.tf": `«resource.bucket.logs|resource "bucket" "logs" {
  acl = "OLD"
}»

resource "bucket" "site" {
  «resource.bucket.site.acl|acl = "OLD"»

  «resource.bucket.site.versioning|versioning {
    enabled = OLD
  }»
}
`,
  "ci.yml": `jobs:
  «jobs.build|build:
    runs-on: linux
    script: make OLD»

  # Slow.
  test:
    steps:
      «jobs.test.steps.Unit tests|- name: Unit tests
        run: make OLD»
      «|- uses: upload
        with: OLD»
`,
  "package.json": `{
  «scripts|"scripts": {
    "test": "OLD"
  },»
  "dependencies": {
    «dependencies.@scope/lib.js|"@scope/lib.js": "OLD",»
    "other": "1"
  }
}
`,
  "site.css": `«.menu > a, #top|.menu > a,
#top {
  color: OLD;
}»

@media (min-width: 40em) {
  «@media (min-width: 40em)..menu|.menu {
    display: OLD;
  }»
}
`,
  "guide.md": `---
title: Guide
---

# Guide

«Guide.Installation|## Installation

\`\`\`sh
# no heading
\`\`\`

### From source

Run OLD.»

«Guide.What is new in 2.0?|What is \`new\` in 2.0?
---

Only OLD.»
`,
  "Cart.vue": `<template>
  «|<ul class="cart">
    <li>OLD</li>
  </ul>»
</template>

<script setup lang="ts" generic="T extends Record<string, Item>">
«total|function total(items: T[]): number {
  return OLD
}»
</script>
`,
  "Cart.svelte": `<script>
  «clear|const clear = () => {
    items = OLD;
  };»
</script>

<button on:click={clear}>Clear</button>
`,
  "bin/deploy": `#!/usr/bin/env -S bash -e
«REGION|readonly REGION=OLD»
«upload|upload() {
  copy OLD
}»
`,
  "bin/report": `#!/usr/bin/python3.12
«LIMITS|LIMITS: dict = {
    "upload": OLD,
}»

«|if __name__ == "__main__":
    report(OLD)»
`,
  "cart.test.ts": `describe("cart", () => {
  «|beforeEach(() => {
    reset(OLD);
  });»

  «cart.doesn't start full|it('doesn\\'t start full', async () => {
    const cart = makeCart();
    expect(cart.size).toBe(OLD);
  });»

  «cart.adds %d|it.each([1, 2])("adds %d", (count) => {
    expect(count).toBe(OLD);
  });»
});
`,
  "routes.js": `«LIMITS|export const LIMITS = {
  upload: OLD,
};»

export function mount(app) {
  «mount.GET /users/:id|app.get("/users/:id", signedIn, async (request, reply) => {
    reply.json(OLD);
  });»
}
`,
  "cart_spec.rb": `class Pool
  «Pool.LIMIT|LIMIT = "OLD"»
end

RSpec.describe Pool do
  «Pool.starts empty|it "starts empty" do
    expect(subject.size).to eq(OLD)
  end»
end
`,
  "cart_test.go": `package shop

func TestCart(t *testing.T) {
	«TestCart.empty|t.Run("empty", func(t *testing.T) {
		check(t, OLD)
	})»
}
`,
  "limits.h": `«MAX_ROWS|#define MAX_ROWS OLD»
int rows(void);
«SIZES|static const int SIZES[] = {
  OLD,
};»
`,
  "pool.c": `#ifdef __GNUC__
__attribute__((destructor))
#endif
«drain|void drain(struct pool *pool) {
#ifdef THREADS
  if (pool->threads) {
#else
  if (pool->size) {
#endif
    stop(pool, OLD);
  }
}»

«fill|void fill(struct pool *pool) {
  start(pool, OLD);
}»
`,
  "Limits.cs": `class Limits {
  «Limits.Rows|public const int Rows = OLD;»
}
`,
  "limits.php": `<?php
«ROWS|define('ROWS', OLD);»
class Limits {
  «Limits.COLUMNS|public const COLUMNS = [
    OLD,
  ];»
}
`,
  "site.conf": `«|server {
listen "}";
root OLD;
}»

«|upstream api
{
  server OLD;
}»
`,
  "Cargo.toml": `«|[dependencies]
serde = "OLD"»

# Only for tests.
[dev-dependencies]
tempfile = "3"
`,
  Makefile: `«|build: main.c
	cc OLD»

clean:
	rm main
`,
};

/** The text without its marks, and the blocks that they mark. */
export function unmarked(marked) {
  const plain = (text) => text.replace(/«[^|]*\||»/g, "");
  const blocks = [...marked.matchAll(/«([^|]*)\|([^»]*)»/g)].map(({ 1: name, 2: body, index }) => {
    const startLine = marked.slice(0, index).split("\n").length;
    return { name, startLine, endLine: startLine + body.split("\n").length - 1 };
  });
  return { text: plain(marked), blocks };
}
