const defineLazy = require('internal/lazy');

for (const [file, names] of Object.entries({
  './readable.js': ['ReadableStream', 'ReadableStreamDefaultReader', 'ReadableStreamBYOBReader'],
  './readable-source.js': ['ReadableStreamDefaultController'],
  './byte-source.js': ['ReadableByteStreamController', 'ReadableStreamBYOBRequest'],
  './writable.js': ['WritableStream', 'WritableStreamDefaultWriter', 'WritableStreamDefaultController'],
  './transform.js': ['TransformStream', 'TransformStreamDefaultController'],
  './strategies.js': ['ByteLengthQueuingStrategy', 'CountQueuingStrategy'],
  './codecs.js': ['TextEncoderStream', 'TextDecoderStream', 'CompressionStream', 'DecompressionStream'],
})) {
  defineLazy(exports, names, (/** @type {string} */ name) => require(file)[name]);
}
