package specs

import . "github.com/onsi/ginkgo/v2"

var _ = Describe("an array method that moves elements", matchesNode, func() {
	// A proxy bypasses the engine's fast paths, so its result is the reference.
	It("has the same effect on an array as through a proxy", func() {
		expectResult(`
			let state = 1;
			const random = (n) => (state = state * 48271 % 2147483647) % n, pick = (list) => list[random(list.length)];
			const describe = (value) => Array.isArray(value) ? Reflect.ownKeys(value).map((key) => key + ':' + value[key]).join() : String(value);
			for (let round = 0; round < 150; round++) {
				const length = random(30), arrays = [0, 1].map(() => Array.from({ length }, (_, index) => index));
				arrays[1] = new Proxy(arrays[1], {});
				for (let step = 0; step < 12; step++) {
					const index = random(30), count = random(4), items = [71, 72, 73].slice(random(4));
					const operation = pick([
						(a) => a.shift(), (a) => a.unshift(...items), (a) => a.splice(index, count, ...items), (a) => a.splice(-count, index),
						(a) => a.slice(count, index), (a) => a.concat(items, 1), (a) => a.push(...items), (a) => a.indexOf(undefined),
						pick([
							(a) => a.shift(), (a) => delete a[index], (a) => Object.preventExtensions(a).length,
							(a) => Object.defineProperty(a, 'length', { writable: false }).length,
							(a) => index in a && Object.defineProperty(a, index, { writable: false }).length,
						]),
					]);
					// goja's own splice does not check whether an array may grow.
					const resizable = Object.isExtensible(arrays[0]) && Object.getOwnPropertyDescriptor(arrays[0], 'length').writable;
					if (!resizable && String(operation).includes('splice')) continue;
					// An operation that fails may have moved some elements, so a round ends with the first error.
					const results = arrays.map((a) => { try { return describe(operation(a)) + '|' + describe(a) } catch (error) { return error.name } });
					if (results[0] !== results[1]) return [String(operation), index, count, items, results];
					if (results[0] === 'TypeError') break;
				}
			}
			return 'same';`, `"same"`)
	})

	DescribeTable("preserves", expectResult,
		Entry("the prototype of an array that it fills", `class List extends Array {} const list = new List(9).fill(1); return [list instanceof List, list.join("")]`, `[true,"111111111"]`),
		Entry("holes last when it sorts", `const list = [3, , undefined, 1].sort((a, b) => a - b); return [list, 2 in list, 3 in list]`, `[[1,3,null,null],true,false]`),
	)
})
