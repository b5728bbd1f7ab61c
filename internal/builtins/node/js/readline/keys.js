const { StringDecoder } = require('string_decoder');

/** Matches an escape sequence, or one character with an optional ESC prefix for the meta key. */
// oxlint-disable-next-line no-control-regex -- Terminals send control characters.
const KEY_PATTERN = /\u001b[[O](\d*)(?:;(\d+))?([A-Za-z~])|(\u001b?)([^])/gu;

/** @type {Record<string, string>} */
const keyNames = {
  '[A': 'up', '[B': 'down', '[C': 'right', '[D': 'left', '[F': 'end', '[H': 'home', '[Z': 'tab', '[P': 'f1', '[Q': 'f2', '[R': 'f3', '[S': 'f4',
  '[1~': 'home', '[2~': 'insert', '[3~': 'delete', '[4~': 'end', '[5~': 'pageup', '[6~': 'pagedown', '[7~': 'home', '[8~': 'end',
  '\r': 'return', '\n': 'enter', '\t': 'tab', '\b': 'backspace', '\u007f': 'backspace', '\u001b': 'escape', ' ': 'space',
};

/**
 * Parses terminal input, and returns the arguments of a 'keypress' event for each key.
 * @param {string} text
 */
function parseKeys(text) {
  return Array.from(text.matchAll(KEY_PATTERN), ([sequence, number, modifiers = '1', final, escape, char]) => {
    if (final) {
      const code = `[${final === '~' ? number : ''}${final}`;
      const modifierBits = Number(modifiers) - 1;
      return [undefined, { sequence, name: keyNames[code], ctrl: !!(modifierBits & 4), meta: !!(modifierBits & 10), shift: !!(modifierBits & 1) || final === 'Z', code }];
    }
    const ctrl = char <= '\u001a' && !keyNames[char];
    const letter = ctrl ? String.fromCharCode(char.charCodeAt(0) + 96) : char;
    const name = keyNames[char] ?? (/^[a-z\d]$/i.test(letter) ? letter.toLowerCase() : undefined);
    const meta = escape !== '' || name === 'escape';
    return [meta ? undefined : sequence, { sequence, name, ctrl, meta, shift: /[A-Z]/.test(char) }];
  });
}

const keypressStreams = new WeakSet();

/** @param {any} stream */
function emitKeypressEvents(stream) {
  if (keypressStreams.has(stream)) return;
  keypressStreams.add(stream);
  const decoder = new StringDecoder();
  /** @param {unknown} chunk */
  function onData(chunk) {
    for (const key of parseKeys(decoder.write(chunk))) stream.emit('keypress', ...key);
  }
  // A 'data' listener starts the stream flowing, so it is added only when there is a 'keypress' listener.
  /** @param {unknown} event */
  function onNewListener(event) {
    if (event !== 'keypress') return;
    stream.removeListener('newListener', onNewListener);
    stream.on('data', onData);
  }
  if (stream.listenerCount('keypress') > 0) onNewListener('keypress');
  else stream.on('newListener', onNewListener);
}

module.exports = { emitKeypressEvents, parseKeys };
