const COLOURS = 8;

/** The colour class of each question. Siblings, such as the four "based on", share one. */
export function questionColours(questions) {
  const always = questions.filter((question) => !question.when).length;
  const seen = new Map();
  return new Map(
    questions.map(({ key, when }) => {
      const position = seen.get(when) ?? 0;
      seen.set(when, position + 1);
      return [key, `colour-${((when ? always : 0) + position) % COLOURS}`];
    }),
  );
}

export const shortName = (key) => key.replaceAll("_", " ");
