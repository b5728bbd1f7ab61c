package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("crypto", matchesNode, expectOutput(`
import crypto from 'node:crypto'; import { promisify } from 'node:util';
const { subtle } = crypto, data = Buffer.from('sixteen bytes !!');`),
	Entry("hashes, by any of OpenSSL's names", `
		for (const name of ['md5', 'SHA-1', 'RSA-SHA256', 'sha3-224']) log(crypto.createHash(name).update('é').copy().update('6162', 'hex').digest('base64'));
		log(crypto.createHmac('sha1', 'key').update('a').digest('hex'), crypto.createHash('md5').end('a').read().toString('hex') === crypto.hash('md5', 'a'));
		const used = crypto.createHash('md5'); used.digest(); log(await captureError(() => used.update('a')));`,
		`
EOStdNPP8+vxnJIe+323bg==
LXBjM3ENS7+WEnPJbaqZ+6FYK5o=
smJLE/F/QTGS6iO4BSokREvw0QQO57u6b/rBPNH7jbo=
jXY1aO7uWKVtAclydNzaN+bIIgN0LS7YgjfyPw==
0db21f05052f323e714ef9bf1f7b000ffe97e8a0 true
ERR_CRYPTO_HASH_FINALIZED: Digest already called`),
	Entry("derives keys", `
		log(crypto.pbkdf2Sync('a', 'b', 2, 8, 'sha1'), await promisify(crypto.scrypt)('a', 'b', 8, { N: 16 }), Buffer.from(crypto.hkdfSync('sha256', 'a', 'b', 'c', 4)));
		log((await captureError(() => crypto.scryptSync('a', 'b', 8, { N: 2 ** 20 }))).split(':')[0]);`,
		`
<Buffer 98 b7 b1 fe 44 bc 70 12> <Buffer 7a fa 47 75 aa 56 4b 10> <Buffer d4 ad d6 07>
ERR_CRYPTO_INVALID_SCRYPT_PARAMS`),
	Entry("generates random values of the requested size", `
		log(crypto.randomBytes(3).length, crypto.randomInt(5, 6), /^[\da-f-]{14}4[\da-f-]{21}$/.test(crypto.randomUUID()), crypto.randomUUID() === crypto.randomUUID());
		log(crypto.randomFillSync(Buffer.alloc(34), 1, 32).filter((byte, i) => i % 33 === 0), await captureError(() => globalThis.crypto.getRandomValues(new Float32Array(1))));`,
		`
3 5 true false
<Buffer 00 00> 17: The data argument must be an integer-type TypedArray`),
	Entry("compares only buffers of equal length", `
		log(crypto.timingSafeEqual(data, data), crypto.timingSafeEqual(data, Buffer.alloc(16)), await captureError(() => crypto.timingSafeEqual(data, Buffer.alloc(1))));`,
		`true false ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH: Input buffers must have the same byte length`),
	Entry("encrypts and decrypts", `
		for (const [name, iv] of [['aes-128-cbc', data], ['aes-128-ctr', data], ['aes-128-ecb', null]]) {
			const [cipher, decipher] = [crypto.createCipheriv(name, data, iv), crypto.createDecipheriv(name, data, iv)];
			const secret = cipher.update('é, and more than a block', 'utf8', 'base64') + cipher.final('base64');
			log(secret, decipher.update(secret, 'base64', 'utf8') + decipher.final('utf8'));
		}`,
		`
3xU20eSMwo3C4T7xTpvVIsuqNTmbSfWqzjTSn13V9zw= é, and more than a block
iuVdghxhOIDZ4DpsuhIHs45RAQViWFsomQ== é, and more than a block
71GY1U0FyLFuUHRpsfX1FZ1XDDDHbBsH6ljqyT3Vlh8= é, and more than a block`),
	Entry("rejects a message that fails authentication", `
		for (const [name, size] of [['aes-256-gcm', 12], ['aes-256-gcm', 16], ['chacha20-poly1305', 12]]) {
			const key = Buffer.alloc(32, 1), iv = Buffer.alloc(size, 2), cipher = crypto.createCipheriv(name, key, iv).setAAD(data);
			const secret = cipher.update('text'); cipher.final();
			const open = (aad) => { const d = crypto.createDecipheriv(name, key, iv).setAAD(aad).setAuthTag(cipher.getAuthTag()); return d.update(secret) + d.final(); };
			log(secret.toString('hex'), cipher.getAuthTag().toString('hex'), open(data), await captureError(() => open(key)));
		}`,
		`
73b3b13d dc600163a04d81b170856943f34e3f83 text : Unsupported state or unable to authenticate data
0453ef3e 0d0eee0d85ff5b1c06fb8b7cb8a4c5d1 text : Unsupported state or unable to authenticate data
92798a5a a596ddb5033849cb95a5eefbce58340e text : Unsupported state or unable to authenticate data`),
	Entry("signs and verifies with keys in each format", `
		for (const [type, options, hash] of [['rsa', { modulusLength: 1024 }, 'sha256'], ['ec', { namedCurve: 'P-256' }, 'sha256'], ['ed25519', {}, null]]) {
			const { privateKey, publicKey } = crypto.generateKeyPairSync(type, options);
			const signature = crypto.sign(hash, data, { key: privateKey.export({ format: 'jwk' }), format: 'jwk' });
			log(crypto.verify(hash, data, publicKey.export({ type: 'spki', format: 'pem' }), signature), crypto.verify(hash, data.subarray(1), publicKey, signature), publicKey.asymmetricKeyDetails);
		}`,
		`
true false { modulusLength: 1024, publicExponent: 65537n }
true false { namedCurve: 'prime256v1' }
true false {}`),
	Entry("supports Web Crypto's secret keys, and enforces their usages", `
		const base = await subtle.importKey('raw', data, 'PBKDF2', false, ['deriveKey']), gcm = { name: 'AES-GCM', iv: data };
		const key = await subtle.deriveKey({ name: 'PBKDF2', salt: data, iterations: 2, hash: 'SHA-256' }, base, { name: 'AES-GCM', length: 128 }, false, ['encrypt']);
		log(Buffer.from(await subtle.encrypt(gcm, key, data)).toString('base64'), Buffer.from(await subtle.digest('SHA-1', data)).toString('hex'));
		for (const operation of [subtle.decrypt(gcm, key, data), subtle.exportKey('raw', key), subtle.digest('MD5', data)]) log(await operation.catch((error) => error.name));`,
		`
IL4vpTt9JQZRE+pqDuhirDE3QpEJHP+6qkyxgXhL+bs= e8e4b05eec7dd4c9da7a95e5591c757c04a408bc
InvalidAccessError
InvalidAccessError
NotSupportedError`),
	Entry("supports Web Crypto's key pairs", `
		const ecdsa = { name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-256' }, pair = await subtle.generateKey(ecdsa, true, ['sign', 'verify']);
		const key = await subtle.importKey('raw', await subtle.exportKey('raw', pair.publicKey), ecdsa, true, ['verify']);
		const signature = await subtle.sign(ecdsa, pair.privateKey, data);
		log(key.algorithm, signature.byteLength, await subtle.verify(ecdsa, key, signature, data), await subtle.verify(ecdsa, key, signature, signature));`,
		`{ name: 'ECDSA', namedCurve: 'P-384' } 96 true false`),
	Entry("copies a hash with another outputLength", `
		const hash = crypto.createHash('shake128', { outputLength: 2 }).update('a');
		log(hash.copy({ outputLength: 4 }).digest('hex'), hash.copy().digest().length);`,
		`85c8de88 16`),
)
