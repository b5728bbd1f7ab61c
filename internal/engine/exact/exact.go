// Package exact implements the elementary functions in which Go's last digit often differs from V8's,
// which tests compare with toBe. They are correctly rounded, as V8's mostly are, unless V8 uses a short
// formula that can be reproduced.
//
// Each function delegates zeros, infinities and the limits of its range to package math.
package exact

import "math"

var (
	one    = newPair(1)
	ln2    = pair{math.Ln2, 2.3190468138462996e-17}
	halfPi = pair{math.Pi / 2, 6.123233995736766e-17}
)

// halfPiRemainder is π/2 - halfPi.
const halfPiRemainder = -1.4973849048591698e-33

// Outside these bounds a pair's low half would overflow or lose its bits.
const (
	maxExponent  = 709.78
	minExponent  = -708
	minMagnitude = 1e-100
)

func isWithinPairRange(x float64) bool {
	return minMagnitude < math.Abs(x) && math.Abs(x) < 1/minMagnitude
}

// computeExponential returns e^x as a pair near 1 and a power of two.
func computeExponential(x pair) (pair, int) {
	binaryExponent := math.Round(x.high / math.Ln2)
	return sumTaylorSeries(x.subtract(ln2.multiply(newPair(binaryExponent))), 0, 1), int(binaryExponent)
}

func roundExponential(x pair) float64 {
	mantissa, binaryExponent := computeExponential(x)
	return math.Ldexp(mantissa.high, binaryExponent)
}

// computeLogarithm refines the result of [math.Log] by one step of Newton's method.
func computeLogarithm(x float64) pair {
	mantissa, binaryExponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, binaryExponent = 2*mantissa, binaryExponent-1
	}
	estimate := newPair(math.Log(mantissa))
	// This is mantissa/e^estimate - 1, arranged to keep its precision when mantissa is near 1.
	inverseLessOne := sumTaylorSeries(estimate.negate(), 1, 1).multiply(estimate.negate())
	correction := inverseLessOne.multiply(newPair(mantissa)).add(newPair(mantissa - 1))
	return estimate.add(correction).add(ln2.multiply(newPair(float64(binaryExponent))))
}

func hasLogarithm(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

// Exp is e^x.
func Exp(x float64) float64 {
	if minExponent < x && x < maxExponent {
		return roundExponential(newPair(x))
	}
	return math.Exp(x)
}

// Log2 is the binary logarithm.
func Log2(x float64) float64 {
	if !hasLogarithm(x) {
		return math.Log(x)
	}
	return computeLogarithm(x).divide(ln2).high
}

// Log10 is the decimal logarithm. Like V8's, it factors out a power of two and splits log10(2) into a high and a low part.
func Log10(x float64) float64 {
	if !hasLogarithm(x) {
		return math.Log(x)
	}
	const high, low = 0x1.34413509f6p-2, math.Ln2/math.Ln10 - 0x1.34413509f6p-2
	mantissa, binaryExponent := math.Frexp(x)
	if binaryExponent > 0 {
		mantissa, binaryExponent = 2*mantissa, binaryExponent-1
	}
	return float64(float64(binaryExponent)*low) + float64(math.Log(mantissa)*math.Log10E) + float64(float64(binaryExponent)*high)
}

// Pow is JavaScript's x ** y.
func Pow(x, y float64) float64 {
	const maxExactInteger = 1 << 53
	estimate := math.Pow(x, y)
	switch {
	case math.Abs(x) == 1 && (math.IsInf(y, 0) || math.IsNaN(y)):
		return math.NaN()
	case y == 2:
		return x * x
	case !hasLogarithm(math.Abs(x)) || !hasLogarithm(math.Abs(estimate)), y == 0.5,
		y >= 0 && y == math.Trunc(y) && x == math.Trunc(x) && math.Abs(estimate) < maxExactInteger:
		return estimate
	case y == math.Trunc(y) && math.Abs(y) <= 64 && isWithinPairRange(estimate):
		return computeIntegerPower(x, int(y))
	}
	return math.Copysign(roundExponential(computeLogarithm(math.Abs(x)).multiply(newPair(y))), estimate)
}

func computeIntegerPower(x float64, n int) float64 {
	power := one
	for square, bits := newPair(x), max(n, -n); bits > 0; square, bits = square.multiply(square), bits>>1 {
		if bits&1 == 1 {
			power = power.multiply(square)
		}
	}
	if n < 0 {
		power = one.divide(power)
	}
	return power.high
}

// The hyperbolic functions use the usual formulas in e^x - 1, as V8's do. Above hyperbolicSaturation, e^-x is negligible.
const hyperbolicSaturation = 22

// Sinh is the hyperbolic sine.
func Sinh(x float64) float64 {
	switch magnitude, t := math.Abs(x), math.Expm1(math.Abs(x)); {
	case magnitude < 1:
		return math.Copysign(2*t-t*t/(t+1), x) / 2
	case magnitude < hyperbolicSaturation:
		return math.Copysign(t+t/(t+1), x) / 2
	default:
		return math.Copysign(Cosh(x), x)
	}
}

// Cosh is the hyperbolic cosine.
func Cosh(x float64) float64 {
	switch magnitude := math.Abs(x); {
	case magnitude < math.Ln2/2:
		t := math.Expm1(magnitude)
		return 1 + t*t/(2*(1+t))
	case magnitude < maxExponent:
		t := Exp(magnitude)
		return t/2 + 0.5/t
	default:
		root := Exp(magnitude / 2)
		return root / 2 * root
	}
}

// Tanh is the hyperbolic tangent.
func Tanh(x float64) float64 {
	if math.Abs(x) < 1 {
		t := math.Expm1(-2 * math.Abs(x))
		return math.Copysign(t/(t+2), x)
	}
	return math.Copysign(1-2/(math.Expm1(2*math.Abs(x))+2), x)
}

func computeSineAndCosine(x float64) (sin, cos pair) {
	quadrant, remainder := reduceAngle(x)
	square := remainder.multiply(remainder).negate()
	sin = sumTaylorSeries(square, 1, 2).multiply(remainder)
	cos = sumTaylorSeries(square, 0, 2)
	for range quadrant & 3 {
		sin, cos = cos, sin.negate()
	}
	return sin, cos
}

// refineAngle returns atan2(y, x). It rotates the point back by the result of [math.Atan2], and adds the residual angle.
func refineAngle(y, x pair) float64 {
	estimate := math.Atan2(y.high, x.high)
	if !isWithinPairRange(x.high) || !isWithinPairRange(y.high) || !isWithinPairRange(estimate) {
		return estimate
	}
	sin, cos := computeSineAndCosine(estimate)
	return estimate + y.multiply(cos).subtract(x.multiply(sin)).high/(x.high*cos.high+y.high*sin.high)
}

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if !isWithinPairRange(x) || !isWithinPairRange(y) {
		return math.Atan2(y, x)
	}
	// V8 rounds the quotient first.
	angle := Atan(math.Abs(y / x))
	if x < 0 {
		angle = math.Pi - (angle - 2*halfPi.low)
	}
	return math.Copysign(angle, y)
}

// computeAdjacentSide returns sqrt(1 - x²).
func computeAdjacentSide(x float64) pair {
	return one.subtract(newPair(x).multiply(newPair(x))).squareRoot()
}

// Asin is the arcsine.
func Asin(x float64) float64 {
	if math.Abs(x) < 1 {
		return refineAngle(newPair(x), computeAdjacentSide(x))
	}
	return math.Asin(x)
}

// Acos is the arccosine.
func Acos(x float64) float64 {
	if math.Abs(x) < 1 {
		return refineAngle(computeAdjacentSide(x), newPair(x))
	}
	return math.Acos(x)
}
