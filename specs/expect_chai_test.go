package specs

import . "github.com/onsi/ginkgo/v2"

var _ = Describe("Chai in Vitest", matchesNode, func() {
	It("supports assertion chains", func() {
		vitest5.expectStatuses("", `
			+ expect({ a: [1] }).to.deep.equal({ a: [1] }).and.not.equal({ a: [2] })
			- expect({ a: undefined }).to.eql({}) // expected { a: undefined } to deeply equal {}
			+ expect('abc').to.be.a('string').that.includes('b').and.has.lengthOf(3)
			+ expect([1, 2]).to.have.length.above(1).and.within(1, 2)
			- expect(1).to.be.true // expected 1 to be true
			- expect([]).to.not.be.empty // expected [] not to be empty
			+ expect({ a: { b: [5] } }).to.have.nested.property('a.b[0]').that.equals(5)
			- expect(Object.create({ a: 1 })).to.have.own.property('a') // to have own property 'a'
			+ expect({ a: 1, b: 2 }).to.include({ a: 1 }).but.not.include({ a: 1, b: 3 })
			+ expect({ a: 1, b: 2 }).to.have.all.keys('a', 'b').and.any.keys('a', 'c')
			- expect({ a: 1, b: 2 }).to.have.keys('a') // to have key 'a'
			+ expect([{ a: 1 }, 2]).to.have.deep.members([2, { a: 1 }])
			- expect([1, 1, 2]).to.have.members([1, 2, 2]) // to have the same members as [ 1, 2, 2 ]
			- expect([1, 2]).to.include.ordered.members([2]) // to be an ordered superset of [ 2 ]
			+ expect(() => { throw new TypeError('bad'); }).to.throw(TypeError, /bad/).with.property('message', 'bad')
			+ expect(() => { throw new TypeError('bad'); }).to.not.throw(TypeError, 'good')
			+ const box = { n: 1 }; expect(() => { box.n += 2; }).to.increase(box, 'n').by(2)
			+ const mock = fn(); mock(1); expect(mock).to.have.been.calledOnce.and.calledWith(1)
			+ await expect(Promise.resolve([1])).resolves.to.include(1)
			- await expect(Promise.resolve([1])).resolves.to.include(2) // expected [ 1 ] to include 2
			- expect(true).to.be.ture // Invalid Chai property: ture
			- expect(1).to.equal.one // Invalid Chai property: equal.one
			- expect([1]).to.include.one // Invalid Chai property: one`)
	})

	It("supports the assert API", func() {
		vitest5.expectStatuses("", `
			+ assert(1); assert.equal(1, '1'); assert.deepEqual([{}], [{}]); assert.isNotNull(0); assert.typeOf([], 'array')
			- assert(0) // AssertionError
			- assert.strictEqual(1, '1') // expected 1 to equal '1'
			- assert.fail() // AssertionError: assert.fail()
			+ assert.equal(assert.throws(() => { throw new Error('a'); }, 'a').message, 'a')
			- assert.doesNotThrow(() => { throw new Error('a'); }) // to not throw an error but 'Error: a' was thrown
			+ assert.sameDeepMembers([{}, 1], [1, {}]); assert.nestedPropertyVal({ a: { b: 1 } }, 'a.b', 1); assert.operator(1, '<', 2)
			- assert.notInclude('abc', 'b') // expected 'abc' to not include 'b'
			+ let n = 0; assert.increasesBy(() => { n += 2; }, () => n, 2)
			- assert.isTure(true) // assert.isTure is not a function`)
		vitest5.expectFailureMessages("", map[string]string{`assert.isAbove(1, 2, 'size')`: "size: expected 1 to be above 2"})
	})

	It("supports plugins", func() {
		vitest5.expectStatuses(`
			import { chai } from 'vitest';
			chai.use(({ Assertion }, utils) => {
				Assertion.addProperty('even', function () {
					this.assert(this._obj % 2 === 0, 'expected #{this} to be even', 'expected #{this} to be odd');
				});
				Assertion.addChainableMethod('double', function (n) { new Assertion(this._obj).to.equal(2 * n); }, function () {
					utils.flag(this, 'doubled', true);
				});
				Assertion.overwriteMethod('above', (above) => function (n) {
					above.call(this, utils.flag(this, 'doubled') ? 2 * n : n);
				});
			});`, `
			+ expect(2).to.be.even.and.double(1); expect(3).not.to.be.even
			- expect(3).to.be.even // expected 3 to be even
			+ expect(3).to.be.above(2)
			- expect(3).to.be.double.above(2) // expected 3 to be above 4
			+ await expect(Promise.resolve(2)).resolves.toEqual(2)
			- await expect(Promise.resolve(2)).resolves.to.double(2) // to equal 4
			- expect(1).to.be.odd // Invalid Chai property: odd
			+ chai.expect([1]).toEqual([1]); chai.should(); [1].should.have.lengthOf(1)`)
	})
})
