import fc from "fast-check";
import { expect, test } from "vitest";
import { drawingOf } from "./layout.ts";

const anyLinks = fc.uniqueArray(fc.tuple(fc.nat(7), fc.nat(7)), { selector: String, maxLength: 12 });

test("whatever the links, cycles included, boxes lie apart and within the drawing", () => {
  const node = (id, inside = null) => ({ card: { id }, progress: inside && {}, critical: false, inside });
  const nodes = [node("0", { nodes: [node("x"), node("y")] }), ...[..."1234567"].map((id) => node(id))];
  fc.assert(
    fc.property(anyLinks, fc.integer({ min: 300, max: 2000 }), (pairs, room) => {
      const links = pairs.flatMap(([from, to]) => (from === to ? [] : { from: `${from}`, to: `${to}`, direct: true }));
      const { boxes, width, height } = drawingOf(nodes, links, room);
      const isBefore = (a, b) => a.x + a.width <= b.x || a.y + a.height <= b.y;
      expect(boxes).toHaveLength(nodes.length);
      for (const a of boxes) {
        expect(Math.min(a.x, a.y, width - a.x - a.width, height - a.y - a.height)).toBeGreaterThanOrEqual(0);
        expect(boxes.filter((b) => !isBefore(a, b) && !isBefore(b, a))).toEqual([a]);
      }
    }),
  );
});

test("an arrow that a longer chain implies is left out", () => {
  const nodes = [..."abc"].map((id) => ({ card: { id }, inside: null }));
  const links = ["ab", "bc", "ac"].map(([from, to]) => ({ from, to, direct: true }));
  expect(drawingOf(nodes, links, 1000).arrows.map(({ link }) => link.from + link.to)).toEqual(["ab", "bc"]);
});
