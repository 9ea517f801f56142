import { readFileSync } from 'node:fs';
import { load } from 'cheerio';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { outlineOfTree, scanOutline } from '../../src/page/html/outline.ts';
import { parseHtml } from '../../src/page/html/tree.ts';
import { dump, manualPages, pageOf, parse5Tree, SOUP_RUNS, tagSoup } from './support.ts';

/** A tree may repeat a link or move it, and has no carriage returns. */
const comparable = ({ links, refreshes, noscripts, title, base }) =>
  [links, refreshes, noscripts, [title], [base]].map((list) =>
    [...new Set(list.map((text) => text?.replace(/[\r\n]+/g, '\n')))].sort(),
  );

const scanBytes = (html) =>
  scanOutline(Buffer.from(html).toString('latin1'), (piece) => Buffer.from(piece, 'latin1').toString());

describe('on tag soup', () => {
  test("the tree is parse5's", () => {
    fc.assert(
      fc.property(tagSoup, (html) => {
        expect(dump(parseHtml(html))).toBe(dump(parse5Tree(html)));
      }),
      SOUP_RUNS,
    );
  });

  test("the scan finds what parse5's tree holds, and seldom gives up", () => {
    let answered = 0;
    fc.assert(
      fc.property(tagSoup, (html) => {
        const scanned = scanBytes(html);
        if (!scanned) return;
        answered++;
        expect(comparable(scanned)).toEqual(comparable(outlineOfTree(parse5Tree(html))));
      }),
      SOUP_RUNS,
    );
    expect(answered / SOUP_RUNS.numRuns).toBeGreaterThan(0.6);
  });
});

test.skipIf(manualPages.length === 0)(
  'real pages give the tree, outline and markup that cheerio gives',
  { timeout: 600_000 },
  () => {
    for (const file of manualPages) {
      const page = pageOf(readFileSync(file));
      const $ = load(page.text);
      const tree = $.root()[0];
      expect(dump(page.$.root()[0]) === dump(tree), file).toBe(true);
      expect(comparable(scanBytes(page.text)), file).toEqual(comparable(outlineOfTree(tree)));
      expect(page.$('body').html() === $('body').html(), file).toBe(true);
    }
  },
);
