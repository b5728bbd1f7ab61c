package specs

import . "github.com/onsi/ginkgo/v2"

var _ = Describe("Jest's automatic mocks", func() {
	It("load each real module once, even in an import cycle that includes a mock", func() {
		runTestCommand(jest30.createProject(tree{
			"left.js":  `globalThis.loads++; require('./right'); exports.left = () => 'real';`,
			"right.js": `globalThis.loads++; require('./left'); exports.right = () => 'real';`,
			"a.test.js": `
				jest.mock('./left');
				jest.mock('./right');
				test('a', () => {
					globalThis.loads = 0;
					expect([require('./left').left(), require('./right').right(), loads]).toEqual([undefined, undefined, 2]);
				});`,
		}), 0)
	})
})
