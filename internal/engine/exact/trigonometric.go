package exact

import "math"

// V8's trigonometric functions are not correctly rounded, and tests of geometry compare their exact
// results. So these use V8's method, which is that of Sun's fdlibm: the same minimax polynomials,
// summed in the same order. The conversions to float64 keep the compiler from fusing a product with a sum.
var (
	sineTerms = []float64{
		-1.66666666666666324348e-01, 8.33333333332248946124e-03, -1.98412698298579493134e-04,
		2.75573137070700676789e-06, -2.50507602534068634195e-08, 1.58969099521155010221e-10,
	}
	cosineTerms = []float64{
		4.16666666666666019037e-02, -1.38888888888741095749e-03, 2.48015872894767294178e-05,
		-2.75573143513906633035e-07, 2.08757232129817482790e-09, -1.13596475577881948265e-11,
	}
	tangentTerms = []float64{
		3.33333333333334091986e-01, 1.33333333333201242699e-01, 5.39682539762260521377e-02, 2.18694882948595424599e-02,
		8.86323982359930005737e-03, 3.59207910759131235356e-03, 1.45620945432529025516e-03, 5.88041240820264096874e-04,
		2.46463134818469906812e-04, 7.81794442939557092300e-05, 7.14072491382608190305e-05, -1.85586374855275456654e-05,
		2.59073051863633712884e-05,
	}
	arctangentTerms = []float64{
		3.33333333333329318027e-01, -1.99999999998764832476e-01, 1.42857142725034663711e-01, -1.11111104054623557880e-01,
		9.09088713343650656196e-02, -7.69187620504482999495e-02, 6.66107313738753120669e-02, -5.83357013379057348645e-02,
		4.97687799461593236017e-02, -3.65315727442169155270e-02, 1.62858201153657823623e-02,
	}
	quarterPi = pair{halfPi.high / 2, halfPi.low / 2}
)

// evaluatePolynomial evaluates at x the polynomial of every step-th term.
func evaluatePolynomial(x float64, terms []float64, step int) (sum float64) {
	for i := (len(terms) - 1) / step * step; i >= 0; i -= step {
		sum = terms[i] + float64(x*sum)
	}
	return sum
}

// truncateLowBits keeps the upper half of a float's bits.
func truncateLowBits(x float64) float64 { return math.Float64frombits(math.Float64bits(x) >> 32 << 32) }

// reduceAngle writes x as quadrant*π/2 + remainder, where |remainder| <= π/4.
func reduceAngle(x float64) (quadrant int64, remainder pair) {
	count := math.Round(x / halfPi.high)
	remainder = newPair(x)
	for _, part := range [...]float64{halfPi.high, halfPi.low, halfPiRemainder} {
		product := newPair(count).multiply(newPair(part))
		remainder = remainder.subtract(newPair(product.high)).subtract(newPair(product.low))
	}
	return int64(count), remainder
}

func isReducibleAngle(x float64) bool { return isWithinPairRange(x) && math.Abs(x) < 1e14 }

// Sin is the sine.
func Sin(x float64) float64 {
	if !isReducibleAngle(x) {
		return math.Sin(x)
	}
	return computeRotatedSine(x, 0)
}

// Cos is the cosine.
func Cos(x float64) float64 {
	if !isReducibleAngle(x) {
		return math.Cos(x)
	}
	return computeRotatedSine(x, 1)
}

// computeRotatedSine returns sin(x + quarterTurns*π/2).
func computeRotatedSine(x float64, quarterTurns int64) (sine float64) {
	quadrant, remainder := reduceAngle(x)
	x, square := remainder.high, remainder.high*remainder.high
	switch cube, tail := square*x, evaluatePolynomial(square, sineTerms[1:], 1); {
	case (quadrant+quarterTurns)&1 == 1:
		sine = computeReducedCosine(remainder)
	case quadrant == 0:
		sine = x + float64(cube*evaluatePolynomial(square, sineTerms, 1))
	default:
		sine = x - ((float64(square*(remainder.low/2-float64(cube*tail))) - remainder.low) - float64(cube*sineTerms[0]))
	}
	if (quadrant+quarterTurns)&2 != 0 {
		return -sine
	}
	return sine
}

func computeReducedCosine(x pair) float64 {
	// Subtracting offset from both 1 and x²/2 keeps their difference exact.
	magnitude := truncateLowBits(math.Abs(x.high))
	offset := 0.0
	if magnitude > 0.78125 {
		offset = 0.28125
	} else if magnitude >= truncateLowBits(0.3) {
		offset = magnitude / 4
	}
	square := x.high * x.high
	return (1 - offset) - ((square/2 - offset) - (float64(square*(square*evaluatePolynomial(square, cosineTerms, 1))) - float64(x.high*x.low)))
}

// Tan is the tangent.
func Tan(x float64) float64 {
	if !isReducibleAngle(x) {
		return math.Tan(x)
	}
	quadrant, remainder := reduceAngle(x)
	sign := math.Copysign(1, remainder.high)
	// Near π/4, the series is evaluated for π/4 - |remainder|.
	isComplement := math.Abs(remainder.high) >= 0x1.59428p-1
	if isComplement {
		remainder = newPair((quarterPi.high - sign*remainder.high) + (quarterPi.low - sign*remainder.low))
	}
	x, square := remainder.high, remainder.high*remainder.high
	cube, fourth := square*x, square*square
	higher := evaluatePolynomial(fourth, tangentTerms[1:], 2) + float64(square*evaluatePolynomial(fourth, tangentTerms[2:], 2))
	correction := remainder.low + float64(square*(float64(cube*higher)+remainder.low)) + float64(tangentTerms[0]*cube)
	tangent := x + correction
	switch unit := float64(1 - 2*(quadrant&1)); {
	case isComplement:
		return sign * (unit - 2*(x-(tangent*tangent/(tangent+unit)-correction)))
	case unit > 0:
		return tangent
	}
	inverse := -1 / tangent
	truncated := truncateLowBits(tangent)
	return truncateLowBits(inverse) + float64(inverse*((1+truncateLowBits(inverse)*truncated)+float64(truncateLowBits(inverse)*(correction-(truncated-x)))))
}

// Atan is the arctangent.
func Atan(x float64) float64 {
	if !isWithinPairRange(x) {
		return math.Atan(x)
	}
	// The series is centered on the nearest of the angles whose tangents are 0, 1/2, 1, 3/2 and infinity.
	var baseAngle pair
	t := math.Abs(x)
	switch {
	case t < 7.0/16:
	case t < 11.0/16:
		baseAngle = pair{4.63647609000806093515e-01, 2.26987774529616870924e-17}
		t = (2*t - 1) / (2 + t)
	case t < 19.0/16:
		baseAngle, t = quarterPi, (t-1)/(t+1)
	case t < 39.0/16:
		baseAngle = pair{9.82793723247329054082e-01, 1.39033110312309984516e-17}
		t = (t - 1.5) / (1 + float64(1.5*t))
	default:
		baseAngle, t = halfPi, -1/t
	}
	square := t * t
	fourth := square * square
	correction := float64(t * (float64(square*evaluatePolynomial(fourth, arctangentTerms, 2)) + float64(fourth*evaluatePolynomial(fourth, arctangentTerms[1:], 2))))
	return math.Copysign(baseAngle.high-((correction-baseAngle.low)-t), x)
}
