package exact

import "math"

// pair is the unevaluated sum of two floats, which holds about 106 bits. high is the sum, rounded.
// The conversions to float64 below stop the compiler from fusing operations whose errors are being measured.
type pair struct{ high, low float64 }

func newPair(x float64) pair { return pair{high: x} }

// normalizePair returns a + b exactly. It requires |a| >= |b|.
func normalizePair(a, b float64) pair {
	sum := a + b
	return pair{sum, b - (sum - a)}
}

func (a pair) add(b pair) pair {
	sum := a.high + b.high
	fromB := sum - a.high
	return normalizePair(sum, (a.high-(sum-fromB))+(b.high-fromB)+a.low+b.low)
}

func (a pair) negate() pair { return pair{-a.high, -a.low} }

func (a pair) subtract(b pair) pair { return a.add(b.negate()) }

func (a pair) multiply(b pair) pair {
	product := float64(a.high * b.high)
	return normalizePair(product, math.FMA(a.high, b.high, -product)+a.high*b.low+a.low*b.high)
}

func (a pair) divide(b pair) pair {
	quotient := a.high / b.high
	return normalizePair(quotient, a.subtract(b.multiply(newPair(quotient))).high/b.high)
}

func (a pair) squareRoot() pair {
	root := math.Sqrt(a.high)
	return normalizePair(root, a.subtract(newPair(root).multiply(newPair(root))).high/(2*root))
}

// inverseFactorials holds 1/n!.
var inverseFactorials = func() (table [24]pair) {
	table[0] = newPair(1)
	for n := 1; n < len(table); n++ {
		table[n] = table[n-1].divide(newPair(float64(n)))
	}
	return table
}()

// sumTaylorSeries sums x^k / (first + k*step)!. Only its leading terms need the precision of a pair.
func sumTaylorSeries(x pair, first, step int) pair {
	const lastPreciseTerm = 8
	n := first + (len(inverseFactorials)-1-first)/step*step
	tail := 0.0
	for ; n > lastPreciseTerm; n -= step {
		tail = tail*x.high + inverseFactorials[n].high
	}
	sum := newPair(tail)
	for ; n >= first; n -= step {
		sum = sum.multiply(x).add(inverseFactorials[n])
	}
	return sum
}
