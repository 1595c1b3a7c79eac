// What the model offers for one question: the spans that it fills in, and those behind a key.
import { bare, overlaps, sameSpan, withSpan } from "../text/passage.js";

const tentative = (span) => ({ ...bare(span), suggested: true });

/** The spans to fill in, in the order of the text. None if the model is too unsure. */
export function filledIn(offer, limit) {
  const spans = offer.suggested ? offer.spans.slice(0, limit) : [];
  return spans.map(tentative).sort((one, other) => one.start - other.start);
}

/** Best first, except that the spans which were filled in, and so have been seen, come last. */
export function candidates({ suggested, spans, alternatives = [] }) {
  const all = suggested ? [...alternatives, ...spans] : [...spans, ...alternatives];
  return all.filter((span, index) => all.findIndex((other) => sameSpan(other, span)) === index);
}

/**
 * What `held` becomes with each candidate in turn, as if it had been highlighted.
 *
 * Where an answer takes several spans, none may push out a span that the worker stands by.
 */
export function variants(offer, held, limit) {
  const isInTheWay = (span) => (other) =>
    sameSpan(other, span) || (limit > 1 && !other.suggested && overlaps(other, span));
  return candidates(offer)
    .filter((span) => !held.some(isInTheWay(span)))
    .map(tentative)
    .map((span) => ({ span, spans: withSpan(held, span, limit) }))
    .filter(({ spans }) => spans.length <= limit);
}
