const { File, getBlobBytes } = require('internal/blob');
const { decodeUTF8, encodeUTF8 } = require('internal/encoding');
const { FormData } = require('internal/formdata');
const { URLSearchParams } = require('internal/url');
const { concatBytes } = require('internal/webidl');

/** @param {string} text */
const normalizeNewlines = (text) => text.replace(/\r\n?|\n/g, '\r\n');
/** @param {string} name */
const escapeName = (name) => name.replace(/[\n\r"]/g, encodeURIComponent);
/** @param {string} name */
const unescapeName = (name) => name.replace(/%(0A|0D|22)/gi, decodeURIComponent);

/** https://html.spec.whatwg.org/#multipart/form-data-encoding-algorithm @param {Iterable<[string, any]>} form */
function encodeMultipart(form) {
  const boundary = `----formdata-cloche-${require('crypto').randomUUID().slice(-12)}`;
  const chunks = [];
  for (const [name, value] of form) {
    const partHeader = `--${boundary}\r\nContent-Disposition: form-data; name="${escapeName(normalizeNewlines(name))}"`;
    if (typeof value === 'string') {
      chunks.push(encodeUTF8(`${partHeader}\r\n\r\n${normalizeNewlines(value)}\r\n`));
      continue;
    }
    const content = getBlobBytes(value);
    if (!content) throw new TypeError(`The form's entry "${name}" is a Blob of another implementation, which cannot be sent`);
    const head = `${partHeader}; filename="${escapeName(value.name)}"\r\nContent-Type: ${value.type || 'application/octet-stream'}\r\n\r\n`;
    chunks.push(encodeUTF8(head), content, encodeUTF8('\r\n'));
  }
  chunks.push(encodeUTF8(`--${boundary}--\r\n`));
  return { bytes: concatBytes(chunks), type: `multipart/form-data; boundary=${boundary}` };
}

/** @param {Uint8Array} bytes @param {string} type */
function parseForm(bytes, type) {
  const form = new FormData();
  const essence = type.split(';')[0].trim().toLowerCase();
  if (essence === 'application/x-www-form-urlencoded') {
    for (const [name, value] of new URLSearchParams(`&${decodeUTF8(bytes)}`)) form.append(name, value);
    return form;
  }
  if (essence !== 'multipart/form-data') throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  const parts = native.parseMultipart(bytes, type);
  if (!parts) throw new TypeError('Failed to parse body as FormData.');
  for (const [name, content, filename, partType] of parts) {
    form.append(unescapeName(name), filename === undefined ? decodeUTF8(content) : new File([content], unescapeName(filename), { type: partType || 'text/plain' }));
  }
  return form;
}

module.exports = { encodeMultipart, parseForm };
