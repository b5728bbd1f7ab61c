// For each built-in class, functions that create an instance. Each one after the first differs from the first in one piece of state.
const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
const { ChildProcess } = require('node:child_process');
const crypto = require('node:crypto');
const diagnostics = require('node:diagnostics_channel');
const { EventEmitter, EventEmitterAsyncResource } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const path = require('node:path');
const { PerformanceMark, PerformanceObserver } = require('node:perf_hooks');
const readline = require('node:readline');
const stream = require('node:stream');
const { StringDecoder } = require('node:string_decoder');
const tls = require('node:tls');
const url = require('node:url');
const util = require('node:util');
const vm = require('node:vm');
const zlib = require('node:zlib');

const noop = () => {};
const otherNoop = () => {};
const tap = (value, action) => (action(value), value);
const bytes = (...values) => new Uint8Array(values);
const importKey = (fill, usages = ['sign'], hash = 'SHA-256', extractable = true) =>
  crypto.subtle.importKey('raw', Buffer.alloc(32, fill), { name: 'HMAC', hash }, extractable, usages);
const cipher = (create, fill) => create('aes-128-cbc', Buffer.alloc(16, fill), Buffer.alloc(16));
const emptyModule = bytes(0, 97, 115, 109, 1, 0, 0, 0);
// Node throws if it collects a FileHandle that is still open.
const openHandles = [];
const post = (init) => new Request('http://localhost/a', { method: 'POST', ...init });

// Node links its pending timers into a list, which Jest takes exponential time to compare.
const timers = [];
const track = (timer) => tap(timer, () => timers.push(timer));
exports.clearTimers = () => timers.splice(0).forEach((timer) => timer[Symbol.dispose]());

exports.classes = {
  Boolean: [() => new Boolean(true), () => new Boolean(false)],
  Number: [() => new Number(0), () => new Number(-0), () => new Number(NaN)],
  String: [() => new String('\ud800'), () => new String('\ud801')],
  BigInt: [() => Object(1n), () => Object(2n)],
  Symbol: [() => Object(Symbol.iterator), () => Object(Symbol.match)],
  Function: [() => noop, () => () => {}],
  Arguments: [() => (function () { return arguments; })(1), () => (function () { return arguments; })(2), () => [1]],
  Date: [() => new Date(0), () => new Date(1), () => new Date(NaN), () => Object.assign(new Date(0), { a: 1 })],
  RegExp: [() => /a/g, () => /b/g, () => /a/i, () => Object.assign(/a/g, { lastIndex: 1 })],
  Error: [() => new Error('a'), () => new Error('b'), () => new TypeError('a'), () => new Error('a', { cause: 1 }), () => Object.assign(new Error('a'), { code: 1 })],
  AggregateError: [() => new AggregateError([1], 'a'), () => new AggregateError([2], 'a')],
  SuppressedError: [() => new SuppressedError(1, 1, 'a'), () => new SuppressedError(1, 2, 'a')],
  Map: [() => new Map([[1, 1]]), () => new Map([[1, 2]]), () => Object.assign(new Map([[1, 1]]), { a: 1 })],
  Set: [() => new Set([1]), () => new Set([2]), () => Object.assign(new Set([1]), { a: 1 })],
  WeakMap: [() => new WeakMap(), () => new WeakMap([[noop, 1]])],
  WeakSet: [() => new WeakSet(), () => new WeakSet([noop])],
  WeakRef: [() => new WeakRef(noop), () => new WeakRef(otherNoop)],
  FinalizationRegistry: [() => new FinalizationRegistry(noop), () => new FinalizationRegistry(otherNoop)],
  Promise: [() => [Promise.resolve(1)], () => [Promise.resolve(2)]],
  ArrayBuffer: [() => bytes(1).buffer, () => bytes(2).buffer, () => bytes(1, 1).buffer],
  SharedArrayBuffer: [() => new SharedArrayBuffer(1), () => tap(new SharedArrayBuffer(1), (b) => new Uint8Array(b).fill(1)), () => new SharedArrayBuffer(2)],
  DataView: [() => new DataView(bytes(1).buffer), () => new DataView(bytes(2).buffer), () => new DataView(bytes(0, 1).buffer, 1)],
  Uint8Array: [() => bytes(1), () => bytes(2), () => new Int8Array([1]), () => Buffer.from([1]), () => Object.assign(bytes(1), { a: 1 })],
  Float64Array: [() => new Float64Array([0]), () => new Float64Array([-0]), () => new Float64Array([NaN])],
  BigInt64Array: [() => new BigInt64Array([1n]), () => new BigInt64Array([2n])],
  Buffer: [() => Buffer.from('a'), () => Buffer.from('b')],
  ArrayIterator: [() => [1].values(), () => [2].values()],
  MapIterator: [() => new Map([[1, 1]]).entries(), () => new Map([[1, 2]]).entries()],
  Generator: [() => (function* () { yield 1; })(), () => (function* () { yield 2; })()],
  AsyncGenerator: [() => (async function* () { yield 1; })(), () => (async function* () { yield 2; })()],
  DisposableStack: [() => new DisposableStack(), () => tap(new DisposableStack(), (s) => s.dispose())],
  AsyncDisposableStack: [() => new AsyncDisposableStack(), () => tap(new AsyncDisposableStack(), (s) => s.defer(noop))],
  ...Object.fromEntries(['Collator', 'DateTimeFormat', 'ListFormat', 'Locale', 'NumberFormat', 'PluralRules', 'RelativeTimeFormat', 'Segmenter'].map(
    (name) => [`Intl.${name}`, [() => new Intl[name]('en'), () => new Intl[name]('de')]])),
  'WebAssembly.Module': [() => new WebAssembly.Module(emptyModule)],
  'WebAssembly.Instance': [() => new WebAssembly.Instance(new WebAssembly.Module(emptyModule))],
  'WebAssembly.Memory': [() => new WebAssembly.Memory({ initial: 1 }), () => new WebAssembly.Memory({ initial: 2 })],
  'WebAssembly.Global': [() => new WebAssembly.Global({ value: 'i32' }, 1), () => new WebAssembly.Global({ value: 'i32' }, 2)],

  URL: [() => new URL('http://localhost/a'), () => new URL('http://localhost/b')],
  URLSearchParams: [() => new URLSearchParams('a=1&b=1'), () => new URLSearchParams('a=2&b=1'), () => new URLSearchParams('b=1&a=1')],
  URLSearchParamsIterator: [() => new URLSearchParams('a=1').keys(), () => new URLSearchParams('b=1').keys()],
  Headers: [() => new Headers({ a: '1', b: '1' }), () => new Headers({ a: '2', b: '1' }), () => new Headers({ b: '1', A: '1' })],
  FormData: [() => tap(new FormData(), (f) => f.set('a', '1')), () => tap(new FormData(), (f) => f.set('a', '2')),
    () => tap(new FormData(), (f) => f.set('a', new File(['a'], 'a', { lastModified: 1 })))],
  Request: [() => post(), () => new Request('http://localhost/b', { method: 'POST' }), () => post({ method: 'PUT' }), () => post({ headers: { a: '1' } }), () => post({ body: 'a' })],
  Response: [() => new Response('a'), () => new Response('b'), () => new Response('a', { status: 404 }), () => new Response('a', { headers: { a: '1' } })],
  Blob: [() => new Blob(['a']), () => new Blob(['b']), () => new Blob(['ab']), () => new Blob(['a'], { type: 'text/csv' }), () => new Blob(['ab']).slice(0, 1)],
  File: [() => new File(['a'], 'a', { lastModified: 1 }), () => new File(['b'], 'a', { lastModified: 1 }), () => new File(['ab'], 'a', { lastModified: 1 }),
    () => new File(['a'], 'b', { lastModified: 1 }), () => new File(['a'], 'a', { lastModified: 2 }), () => new File(['a'], 'a', { lastModified: 1, type: 'text/csv' }), () => new Blob(['a'])],
  DOMException: [() => new DOMException('a', 'AbortError'), () => new DOMException('b', 'AbortError'), () => new DOMException('a', 'DataError'),
    () => new DOMException('a', { name: 'AbortError', cause: 1 }), () => Object.assign(new Error('a'), { name: 'AbortError' })],
  Event: [() => new Event('a'), () => new Event('b'), () => new Event('a', { bubbles: true }), () => new Event('a', { cancelable: true }),
    () => tap(new Event('a'), (e) => e.stopImmediatePropagation()), () => tap(new Event('a'), (e) => new EventTarget().dispatchEvent(e))],
  CustomEvent: [() => new CustomEvent('a', { detail: { id: 1 } }), () => new CustomEvent('b', { detail: { id: 1 } }), () => new CustomEvent('a', { detail: { id: 2 } }), () => new CustomEvent('a')],
  MessageEvent: [() => new MessageEvent('a', { data: 1 }), () => new MessageEvent('b', { data: 1 }), () => new MessageEvent('a', { data: 2 })],
  CloseEvent: [() => new CloseEvent('a', { code: 1 }), () => new CloseEvent('b', { code: 1 }), () => new CloseEvent('a', { code: 2 })],
  ErrorEvent: [() => new ErrorEvent('a', { message: 'a' }), () => new ErrorEvent('b', { message: 'a' }), () => new ErrorEvent('a', { message: 'b' })],
  EventTarget: [() => new EventTarget(), () => tap(new EventTarget(), (t) => t.addEventListener('a', noop)),
    () => tap(new EventTarget(), (t) => (t.addEventListener('a', noop), t.removeEventListener('a', noop)))],
  'EventTarget with a listener': [() => tap(new EventTarget(), (t) => t.addEventListener('a', noop)), () => tap(new EventTarget(), (t) => t.addEventListener('b', noop)),
    () => tap(new EventTarget(), (t) => t.addEventListener('a', otherNoop)), () => tap(new EventTarget(), (t) => t.addEventListener('a', noop, { once: true }))],
  AbortSignal: [() => new AbortController().signal, () => AbortSignal.abort(1), () => AbortSignal.timeout(1e6), () => AbortSignal.any([]),
    () => AbortSignal.any([new AbortController().signal]), () => tap(new AbortController().signal, (s) => s.addEventListener('abort', noop)), () => tap(new AbortController().signal, (s) => { s.onabort = noop; })],
  'aborted AbortSignal': [() => AbortSignal.abort(1), () => AbortSignal.abort(2), () => AbortSignal.abort(), () => tap(new AbortController(), (c) => c.abort(1)).signal],
  AbortController: [() => new AbortController(), () => tap(new AbortController(), (c) => c.abort(1))],
  TextEncoder: [() => new TextEncoder()],
  TextDecoder: [() => new TextDecoder(), () => new TextDecoder('utf-16le'), () => new TextDecoder('utf-8', { fatal: true }), () => new TextDecoder('utf-8', { ignoreBOM: true })],
  TextEncoderStream: [() => new TextEncoderStream()],
  TextDecoderStream: [() => new TextDecoderStream(), () => new TextDecoderStream('utf-16le')],
  CompressionStream: [() => new CompressionStream('gzip'), () => new CompressionStream('deflate')],
  ReadableStream: [() => new ReadableStream(), () => new ReadableStream({ start: (c) => c.enqueue(1) }), () => new ReadableStream({ start: (c) => c.close() }),
    () => tap(new ReadableStream(), (s) => s.getReader()), () => new ReadableStream({ type: 'bytes' }), () => new ReadableStream({ pull: noop }), () => new ReadableStream({}, { highWaterMark: 2 })],
  ReadableStreamDefaultReader: [() => new ReadableStream().getReader(), () => tap(new ReadableStream().getReader(), (r) => r.releaseLock())],
  WritableStream: [() => new WritableStream(), () => tap(new WritableStream(), (s) => s.getWriter()), () => new WritableStream({ write: noop }), () => new WritableStream({}, { highWaterMark: 2 })],
  WritableStreamDefaultWriter: [() => new WritableStream().getWriter(), () => tap(new WritableStream().getWriter(), (w) => w.releaseLock())],
  TransformStream: [() => new TransformStream(), () => new TransformStream({ transform: noop })],
  CountQueuingStrategy: [() => new CountQueuingStrategy({ highWaterMark: 1 }), () => new CountQueuingStrategy({ highWaterMark: 2 })],
  ByteLengthQueuingStrategy: [() => new ByteLengthQueuingStrategy({ highWaterMark: 1 }), () => new ByteLengthQueuingStrategy({ highWaterMark: 2 })],
  MessageChannel: [() => new MessageChannel()],
  MessagePort: [() => new MessageChannel().port1, () => tap(new MessageChannel().port1, (p) => p.addEventListener('a', noop))],
  BroadcastChannel: [() => tap(new BroadcastChannel('a'), (c) => c.close()), () => tap(new BroadcastChannel('b'), (c) => c.close())],
  CryptoKey: [() => importKey(1), () => importKey(2), () => importKey(1, ['verify']), () => importKey(1, ['sign'], 'SHA-512'), () => importKey(1, ['sign'], 'SHA-256', false)],
  PerformanceMark: [() => new PerformanceMark('a', { startTime: 1 }), () => new PerformanceMark('b', { startTime: 1 }), () => new PerformanceMark('a', { startTime: 2 }), () => new PerformanceMark('a', { startTime: 1, detail: 1 })],
  PerformanceMeasure: [() => performance.measure('a', { start: 1, end: 2 }), () => performance.measure('a', { start: 1, end: 3 })],
  PerformanceObserver: [() => new PerformanceObserver(noop), () => new PerformanceObserver(otherNoop)],

  Timeout: [() => tap(setTimeout(noop, 1e6), clearTimeout), () => tap(setTimeout(noop, 2e6), clearTimeout), () => track(setTimeout(noop, 1e5)), () => track(setInterval(noop, 1e5))],
  Immediate: [() => track(setImmediate(noop)), () => track(setImmediate(otherNoop))],
  KeyObject: [() => crypto.createSecretKey(bytes(1)), () => crypto.createSecretKey(bytes(2))],
  Hash: [() => crypto.createHash('sha256'), () => crypto.createHash('md5'), () => crypto.createHash('sha256').update('a'), () => tap(crypto.createHash('sha256'), (h) => h.digest())],
  Hmac: [() => crypto.createHmac('sha256', 'a'), () => crypto.createHmac('sha256', 'b'), () => tap(crypto.createHmac('sha256', 'a'), (h) => h.digest())],
  Cipheriv: [() => cipher(crypto.createCipheriv, 1), () => cipher(crypto.createCipheriv, 2), () => cipher(crypto.createDecipheriv, 1)],
  Sign: [() => crypto.createSign('sha256'), () => crypto.createSign('sha512'), () => crypto.createSign('sha256').update('a')],
  SecureContext: [() => tls.createSecureContext(), () => tls.createSecureContext({ minVersion: 'TLSv1.3' })],
  Stats: [() => fs.statSync(__filename), () => fs.statSync(__dirname), () => fs.statSync(__filename, { bigint: true })],
  Dirent: [() => new fs.Dirent('a', 1, '/'), () => new fs.Dirent('b', 1, '/'), () => new fs.Dirent('a', 2, '/'), () => new fs.Dirent('a', 1, '/b')],
  Dir: [() => tap(fs.opendirSync(__dirname), (d) => d.closeSync()), () => tap(fs.opendirSync(path.dirname(__dirname)), (d) => d.closeSync())],
  FileHandle: [async () => { const handle = await fs.promises.open(__filename); await handle.close(); return handle; }, () => fs.promises.open(__filename).then((handle) => (openHandles.push(handle), handle))],
  EventEmitter: [() => new EventEmitter(), () => new EventEmitter().on('a', noop), () => new EventEmitter().once('a', noop), () => new EventEmitter().setMaxListeners(1),
    () => new EventEmitter({ captureRejections: true }), () => new EventEmitter().on('a', noop).off('a', noop)],
  EventEmitterAsyncResource: [() => new EventEmitterAsyncResource({ name: 'a' }), () => new EventEmitterAsyncResource({ name: 'b' })],
  AsyncLocalStorage: [() => new AsyncLocalStorage(), () => new AsyncLocalStorage({ name: 'a' }), () => new AsyncLocalStorage({ defaultValue: 1 })],
  AsyncResource: [() => new AsyncResource('a'), () => new AsyncResource('b')],
  Channel: [() => diagnostics.channel('a'), () => diagnostics.channel('b')],
  TracingChannel: [() => diagnostics.tracingChannel('a'), () => diagnostics.tracingChannel('b')],
  Readable: [() => new stream.Readable({ read: noop }), () => tap(new stream.Readable({ read: noop }), (r) => r.push('a')), () => tap(new stream.Readable({ read: noop }), (r) => r.push(null)),
    () => new stream.Readable({ read: noop, objectMode: true }), () => new stream.Readable({ read: noop, encoding: 'utf8' }), () => new stream.Readable({ read: noop }).destroy(), () => stream.Readable.from(['a'])],
  Writable: [() => new stream.Writable({ write: noop }), () => tap(new stream.Writable({ write: noop }), (w) => w.write('a')), () => tap(new stream.Writable({ write: noop }), (w) => w.cork()),
    () => new stream.Writable({ write: noop }).end(), () => new stream.Writable({ write: otherNoop })],
  PassThrough: [() => new stream.PassThrough(), () => tap(new stream.PassThrough(), (p) => p.write('a')), () => new stream.PassThrough({ highWaterMark: 1 })],
  Gzip: [() => zlib.createGzip({ chunkSize: 64 }), () => zlib.createGzip({ chunkSize: 64, level: 1 })],
  StringDecoder: [() => new StringDecoder(), () => new StringDecoder('hex'), () => tap(new StringDecoder(), (d) => d.write(bytes(0xe2)))],
  MIMEType: [() => new util.MIMEType('text/csv'), () => new util.MIMEType('text/html')],
  MIMEParams: [() => new util.MIMEType('text/csv;a=1').params, () => new util.MIMEType('text/csv;a=2').params],
  Url: [() => url.parse('http://localhost/a'), () => url.parse('http://localhost/b')],
  Script: [() => new vm.Script('1'), () => new vm.Script('2')],
  Socket: [() => new net.Socket(), () => new net.Socket({ allowHalfOpen: true })],
  'net.Server': [() => new net.Server(), () => new net.Server({ allowHalfOpen: true })],
  'http.Server': [() => new http.Server(), () => new http.Server(noop)],
  Agent: [() => new http.Agent(), () => new http.Agent({ keepAlive: true }), () => new http.Agent({ maxSockets: 1 })],
  IncomingMessage: [() => new http.IncomingMessage(), () => Object.assign(new http.IncomingMessage(), { headers: { a: '1' } }), () => Object.assign(new http.IncomingMessage(), { url: '/a' })],
  ServerResponse: [() => new http.ServerResponse({ method: 'GET' }), () => new http.ServerResponse({ method: 'GET' }).setHeader('a', '1'), () => new http.ServerResponse({ method: 'GET' }).writeHead(404)],
  ChildProcess: [() => new ChildProcess()],
  Interface: [() => readline.createInterface({ input: new stream.PassThrough() }), () => readline.createInterface({ input: new stream.PassThrough(), prompt: 'a' })],
};
