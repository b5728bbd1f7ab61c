const { clearScreenDown, cursorTo, moveCursor } = require('./cursor.js');

/** @typedef {{ name?: string, ctrl?: boolean, meta?: boolean }} Key */

/** The editing action for each Ctrl+letter combination. @type {Record<string, string>} */
const controlKeyActions = { a: 'home', e: 'end', b: 'left', f: 'right', h: 'backspace', d: 'delete', p: 'up', n: 'down', u: 'erase-start', k: 'erase-end', w: 'erase-word' };

/** The line editor of a terminal Interface: it updates `line` and `cursor`, and redraws them. */
module.exports = class Editor {
  #interface;
  /** The cursor's row, relative to the start of the prompt. */
  #row = 0;
  #historyIndex = -1;

  /** @param {any} readline */
  constructor(readline) { this.#interface = readline; }

  /**
   * Returns the cursor position after the prompt and the first `length` code units of the line.
   * @param {number} length
   */
  getPosition(length) {
    const { columns, line } = this.#interface;
    const widths = `${this.#interface.getPrompt()}${line.slice(0, length)}`.split('\n').map((text) => native.getDisplayWidth(text));
    return { cols: widths[widths.length - 1] % columns, rows: widths.reduce((rows, width) => rows + Math.floor(width / columns) + 1, -1) };
  }

  refresh() {
    const { output, line, cursor } = this.#interface;
    const [end, target] = [this.getPosition(line.length), this.getPosition(cursor)];
    moveCursor(output, 0, -this.#row);
    cursorTo(output, 0);
    clearScreenDown(output);
    this.#interface._writeToOutput(this.#interface.getPrompt() + line);
    cursorTo(output, target.cols);
    moveCursor(output, 0, target.rows - end.rows);
    this.#row = target.rows;
  }

  /** @param {number} start @param {number} end @param {string} text */
  #replaceRange(start, end, text) {
    const readline = this.#interface;
    const appended = start === readline.line.length && start === readline.cursor;
    readline.line = readline.line.slice(0, start) + text + readline.line.slice(end);
    readline.cursor = start + text.length;
    if (!appended) return this.refresh();
    this.#row = this.getPosition(readline.cursor).rows;
    return readline._writeToOutput(text);
  }

  /** Ends the line being edited, and returns it. */
  takeLine() {
    const { line } = this.#interface;
    Object.assign(this.#interface, { line: '', cursor: 0 });
    this.#interface._writeToOutput('\r\n');
    this.#row = 0;
    this.#historyIndex = -1;
    return line;
  }

  /** @param {string | undefined} text @param {Key} key */
  handleKey(text, key) {
    const { line, cursor, history } = this.#interface;
    const before = cursor - (Array.from(line.slice(0, cursor)).pop()?.length ?? 0);
    const after = cursor + (Array.from(line.slice(cursor))[0]?.length ?? 0);
    const action = (key.ctrl ? controlKeyActions[key.name ?? ''] : undefined) ?? key.name ?? '';
    /** @type {Record<string, [number, number]>} */
    const replacedRanges = {
      left: [before, before], right: [after, after], home: [0, 0], end: [line.length, line.length],
      backspace: [before, cursor], delete: [cursor, after], 'erase-start': [0, cursor], 'erase-end': [cursor, line.length],
      'erase-word': [line.slice(0, cursor).search(/\S*\s*$/), cursor],
    };
    if (Object.hasOwn(replacedRanges, action)) {
      this.#replaceRange(...replacedRanges[action], '');
    } else if (action === 'up' || action === 'down') {
      this.#historyIndex = Math.max(-1, Math.min(history.length - 1, this.#historyIndex + (action === 'up' ? 1 : -1)));
      if (history.length > 0) this.#replaceRange(0, line.length, history[this.#historyIndex] ?? '');
    } else if (text && !key.ctrl && !key.meta) {
      this.#replaceRange(cursor, cursor, text);
    }
  }
};
