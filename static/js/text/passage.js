/** An abstract with its words and sentences. Offsets count code points, as on the server. */
export class Passage {
  constructor({ paper, words, sentences }) {
    this.text = paper.abstract;
    this.words = words.map(([start, end]) => ({ start, end }));
    this.sentences = sentences;
    // JavaScript counts UTF-16 units, and an emoji has two.
    this.units = [0];
    for (const character of this.text) this.units.push(this.units.at(-1) + character.length);
  }

  quote({ start, end }) {
    return this.text.slice(this.units[start], this.units[end]);
  }

  clamp(word) {
    return Math.max(0, Math.min(word, this.words.length - 1));
  }

  /** The span from one word to another, in either order. */
  between(one, other) {
    const [first, last] = [Math.min(one, other), Math.max(one, other)];
    return { start: this.words[first].start, end: this.words[last].end };
  }

  /** The same without the punctuation that a pointer picks up by overshooting. */
  tidyBetween(one, other) {
    let [first, last] = [Math.min(one, other), Math.max(one, other)];
    while (first < last && /^[-.,;:)]$/.test(this.quote(this.words[first]))) first++;
    while (first < last && /^[-.,;:(]$/.test(this.quote(this.words[last]))) last--;
    return this.between(first, last);
  }

  /** The first and last word that a span touches. */
  wordsOf({ start, end }) {
    return [
      this.words.findIndex((word) => word.end > start),
      this.words.findLastIndex((word) => word.start < end),
    ];
  }

  /** The span with its "start" or "end" on another word. The edges never cross. */
  withEdgeOn(span, edge, word) {
    const [first, last] = this.wordsOf(span);
    return edge === "start"
      ? { start: this.words[Math.min(this.clamp(word), last)].start, end: span.end }
      : { start: span.start, end: this.words[Math.max(this.clamp(word), first)].end };
  }

  withEdgeMoved(span, edge, step) {
    return this.withEdgeOn(span, edge, this.wordsOf(span)[edge === "start" ? 0 : 1] + step);
  }

  /** The first and last word of the sentence that holds `word`, without its full stop. */
  sentenceAround(word) {
    const first = this.sentences.findLast((start) => start <= word);
    const last = (this.sentences.find((start) => start > word) ?? this.words.length) - 1;
    return [first, last > first && this.quote(this.words[last]) === "." ? last - 1 : last];
  }
}

export const overlaps = (one, other) => one.start < other.end && other.start < one.end;

export const sameSpan = (one, other) => one.start === other.start && one.end === other.end;

export const bare = ({ start, end }) => ({ start, end });

/** The spans of an answer once `span` is marked: it replaces whatever it overlaps. */
export function withSpan(spans, span, maxSpans) {
  const kept = maxSpans === 1 ? [] : spans.filter((other) => !overlaps(other, span));
  return [...kept, span].sort((one, other) => one.start - other.start);
}
