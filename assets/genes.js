// The search of the gene picker. `others` holds each gene's other names, joined by bars.
(window.dashMantineFunctions ??= {}).genesByAnyName = ({ options, search, limit }, others) => {
  const plain = (name) => name.toUpperCase().replace(/[- ]/g, "");
  const wanted = plain(search);
  const [exact, aliased, partly] = [[], [], []];
  for (const option of options) {
    const name = plain(option.value);
    if (name.includes(wanted)) (name === wanted ? exact : partly).push(option);
    else if (Object.hasOwn(others, option.value)) {
      const alias = others[option.value].split("|").find((other) => plain(other) === wanted);
      if (alias) aliased.push({ ...option, label: `${option.value} (${alias})` });
    }
  }
  return [...exact, ...aliased, ...partly].slice(0, limit);
};
