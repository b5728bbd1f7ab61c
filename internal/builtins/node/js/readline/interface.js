const { createError } = require('internal/errors');
const EventEmitter = require('events');
const { StringDecoder } = require('string_decoder');
const Editor = require('./editor.js');
const { emitKeypressEvents, parseKeys } = require('./keys.js');

const kState = Symbol('state');

/** A constructor function, so that ES5 subclasses can call it. @type {any} */
const Interface = /** @this {any} @returns {any} */ function Interface(/** @type {any[]} */ ...args) {
  if (!(this instanceof Interface)) return Reflect.construct(Interface, args);
  EventEmitter.call(this);
  initializeInterface(this, args[0]?.input ? args[0] : { input: args[0], output: args[1], terminal: args[3] });
};
Object.setPrototypeOf(Interface.prototype, EventEmitter.prototype);
Object.setPrototypeOf(Interface, EventEmitter);
module.exports = Interface;

/** @param {any} readline @param {any} options */
function initializeInterface(readline, { input, output, terminal = !!output?.isTTY, prompt = '> ', history = [], historySize = 30, signal }) {
  Object.assign(readline, { input, output, terminal, history, historySize, line: '', cursor: 0, paused: false, _prompt: prompt });
  const state = { decoder: new StringDecoder(), editor: new Editor(readline), partial: '', afterReturn: false, question: null };
  readline[kState] = state;
  const listeners = Object.entries({
    error: (/** @type {unknown} */ error) => readline.emit('error', error),
    [terminal ? 'keypress' : 'data']: (terminal ? onKeypress : onData).bind(null, readline),
    end() {
      if (state.partial || readline.line) readline.emit('line', state.partial || readline.line);
      readline.close();
    },
  });
  if (terminal) {
    emitKeypressEvents(input);
    input.setRawMode?.(true);
  }
  for (const [event, listener] of listeners) input.on(event, listener);
  readline.once('close', () => { for (const [event, listener] of listeners) input.removeListener(event, listener); });
  if (signal) EventEmitter.addAbortListener(signal, () => readline.close());
  input.resume();
}

/** @param {any} readline @param {unknown} chunk */
function onData(readline, chunk) {
  const state = readline[kState];
  let text = state.decoder.write(chunk);
  const completesCRLF = state.afterReturn && text.startsWith('\n');
  state.afterReturn = text.endsWith('\r');
  if (completesCRLF) text = text.slice(1);
  const lines = (text.includes('\r') ? text.replaceAll('\r\n', '\n').replaceAll('\r', '\n') : text).split('\n');
  lines[0] = state.partial + lines[0];
  state.partial = lines.pop();
  for (const line of lines) emitLine(readline, line);
}

/** @param {any} readline @param {string | undefined} text @param {any} key */
function onKeypress(readline, text, key = {}) {
  const state = readline[kState];
  const { afterReturn } = state;
  state.afterReturn = key.name === 'return';
  if (key.ctrl && key.name === 'c') {
    if (!readline.emit('SIGINT')) readline.close();
  } else if (key.ctrl && key.name === 'd' && readline.line === '') {
    readline.close();
  } else if (key.name === 'return' || (key.name === 'enter' && !afterReturn)) {
    const line = state.editor.takeLine();
    if (line.trim() && readline.historySize > 0 && readline.history[0] !== line) {
      readline.history.unshift(line);
      readline.history.splice(readline.historySize);
      readline.emit('history', readline.history);
    }
    emitLine(readline, line);
  } else if (key.name !== 'enter') {
    state.editor.handleKey(text, key);
  }
}

/** @param {any} readline @param {string} line */
function emitLine(readline, line) {
  const question = clearQuestion(readline);
  if (question) question.callback(line);
  else readline.emit('line', line);
}

/** Removes and returns the pending question, if any, and restores the prompt. @param {any} readline */
function clearQuestion(readline) {
  const { question } = readline[kState];
  readline[kState].question = null;
  question?.listener?.[Symbol.dispose]();
  if (question) readline.setPrompt(question.prompt);
  return question;
}

Object.defineProperty(Interface.prototype, 'columns', { get() { return this.output?.columns || Infinity; }, configurable: true });

Object.assign(Interface.prototype, /** @type {PrototypeMethods} */ ({
  /** @param {string} prompt */
  setPrompt(prompt) { this._prompt = prompt; },
  getPrompt() { return this._prompt; },
  getCursorPos() { return this[kState].editor.getPosition(this.cursor); },
  clearLine() { this[kState].editor.takeLine(); },
  /** Packages override this method to mask a password. @param {string} text */
  _writeToOutput(text) { this.output?.write(text); },

  /** @param {boolean} [preserveCursor] */
  prompt(preserveCursor) {
    this.resume();
    if (!preserveCursor) this.cursor = 0;
    if (this.terminal) this[kState].editor.refresh();
    else this._writeToOutput(this._prompt);
  },

  /** @param {string} query @param {any} options @param {Function} [callback] */
  question(query, options, callback = options) {
    if (this.closed) throw createError('Error', 'ERR_USE_AFTER_CLOSE', 'readline was closed');
    if (options?.signal?.aborted) return;
    if (!this[kState].question) {
      const listener = options?.signal && EventEmitter.addAbortListener(options.signal, () => clearQuestion(this));
      this[kState].question = { callback, listener, prompt: this._prompt };
      this.setPrompt(query);
    }
    this.prompt();
  },

  /** @param {string | null} data @param {object} [key] */
  write(data, key) {
    this.resume();
    if (!this.terminal) onData(this, data);
    else for (const [text, pressed] of key ? [[data, key]] : parseKeys(`${data}`)) onKeypress(this, /** @type {string} */ (text), pressed);
  },

  pause() {
    if (this.paused) return this;
    this.input.pause();
    this.paused = true;
    this.emit('pause');
    return this;
  },

  resume() {
    if (!this.paused) return this;
    this.input.resume();
    this.paused = false;
    this.emit('resume');
    return this;
  },

  close() {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this.input.setRawMode?.(false);
    this.closed = true;
    this.emit('close');
  },

  [Symbol.dispose]() { this.close(); },

  [Symbol.asyncIterator]() {
    const events = this[kState].lines ??= EventEmitter.on(this, 'line', { close: ['close'], highWaterMark: 1024 });
    return {
      next: () => events.next().then((/** @type {any} */ { done, value }) => ({ value: value?.[0], done })),
      return: () => events.return(),
      [Symbol.asyncIterator]() { return this; },
    };
  },
}));
