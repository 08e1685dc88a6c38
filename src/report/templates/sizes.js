// Reads a size as the command line does. The names and their bytes come from there, in `spellings`.
// Returns undefined for text that is no size.
function parseSize(text, spellings) {
  const typed = text.trim().toLowerCase();
  const [shape, kind, ...rest] = typed.split(":").map(part => part.trim());
  if (rest.length > 0) return undefined;
  const bytes = kind === undefined ? parseAmount(shape, spellings) : parseShaped(shape, kind, spellings);
  return bytes >= 1 ? bytes : undefined;
}

const lookUp = (table, name) => Object.hasOwn(table, name) ? table[name] : undefined;

function parseAmount(text, { units }) {
  const [, whole, fraction, unit] = text.match(/^(\d*)(?:\.(\d*))?\s*([a-z]*)$/) ?? [];
  const factor = lookUp(units, unit);
  if (!factor || (fraction !== undefined && unit === "")) return undefined;
  // In whole numbers: 8.2 times a million is 8199999.999999999 in floating point.
  const decimals = fraction ?? "";
  return Number(BigInt(whole + decimals) * BigInt(factor) / 10n ** BigInt(decimals.length));
}

function parseShaped(shape, kind, { resolutions, formats, elements }) {
  const lengths = shape.split(/[x×]/).map(length => /^\s*\d+\s*$/.test(length) ? Number(length) : NaN);
  const planes = lookUp(formats, kind);
  if (!planes) return lengths.reduce((bytes, length) => bytes * length, lookUp(elements, kind));
  const [width, height, ...rest] = lookUp(resolutions, shape) ?? lengths;
  if (rest.length > 0) return undefined;
  const sizes = planes.map(({ bytes, across, down }) => bytes * Math.ceil(width / across) * Math.ceil(height / down));
  return sizes.reduce((sum, size) => sum + size);
}
