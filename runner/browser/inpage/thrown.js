// describeThrown words what a tool has thrown. A plain object would read "[object Object]".
function describeThrown(thrown) {
  if (typeof thrown !== 'object' || thrown === null || thrown instanceof Error) return String(thrown);
  if (thrown instanceof Response) return `the response ${thrown.status} ${thrown.statusText}`.trim();
  const message = [thrown.message, thrown.error?.message, thrown.error].find((text) => text && typeof text === 'string');
  const code = thrown.code ?? thrown.status;
  if (message) return code ? `${message} (${code})` : message;
  try {
    return JSON.stringify(thrown);
  } catch {
    return String(thrown); // it holds itself, or a BigInt
  }
}
