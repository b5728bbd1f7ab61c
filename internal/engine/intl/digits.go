package intl

import (
	"math/big"
	"slices"
	"strings"
)

// digitOptions has the options that control how a number is rounded and padded.
type digitOptions struct {
	minInteger                     int
	minFraction, maxFraction       int
	minSignificant, maxSignificant int
	// usesFractionDigits and usesSignificantDigits select the limits that apply. If both do, priority decides.
	usesFractionDigits, usesSignificantDigits bool
	priority, mode, trailingZeroDisplay       string
	increment                                 int
}

// readDigitOptions is https://tc39.es/ecma402/#sec-setnfdigitoptions.
func readDigitOptions(o optionReader, defaultMin, defaultMax int, compact bool) digitOptions {
	d := digitOptions{
		minInteger:  defaultIfNegative(o.readInteger("minimumIntegerDigits", 1, 21), 1),
		minFraction: o.readInteger("minimumFractionDigits", 0, 100), maxFraction: o.readInteger("maximumFractionDigits", 0, 100),
		minSignificant: o.readInteger("minimumSignificantDigits", 1, 21), maxSignificant: o.readInteger("maximumSignificantDigits", 1, 21),
		increment:           defaultIfNegative(o.readInteger("roundingIncrement", 1, 5000), 1),
		mode:                o.readString("roundingMode", "halfExpand", "ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfTrunc", "halfEven"),
		priority:            o.readString("roundingPriority", "auto", "morePrecision", "lessPrecision"),
		trailingZeroDisplay: o.readString("trailingZeroDisplay", "auto", "stripIfInteger"),
	}
	if !slices.Contains([]int{1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000}, d.increment) {
		panic(newRangeError(o.vm, "roundingIncrement value is out of range."))
	}
	if d.increment != 1 {
		defaultMax = defaultMin
	}
	hasSignificant := max(d.minSignificant, d.maxSignificant) >= 0
	hasFraction := max(d.minFraction, d.maxFraction) >= 0
	if compact && !hasSignificant && !hasFraction && d.priority == "auto" {
		d.minFraction = 0
		d.maxFraction = 0
		d.maxSignificant = 2
		d.priority = "morePrecision"
	}
	d.usesSignificantDigits = hasSignificant || d.priority != "auto"
	d.usesFractionDigits = !hasSignificant || d.priority != "auto"
	d.minSignificant = defaultIfNegative(d.minSignificant, 1)
	d.maxSignificant = defaultIfNegative(d.maxSignificant, 21)
	d.minFraction = defaultIfNegative(d.minFraction, min(defaultMin, defaultIfNegative(d.maxFraction, defaultMin)))
	d.maxFraction = defaultIfNegative(d.maxFraction, max(defaultMax, d.minFraction))
	if d.minSignificant > d.maxSignificant {
		panic(newRangeError(o.vm, "maximumSignificantDigits value is out of range."))
	}
	if d.usesFractionDigits && d.minFraction > d.maxFraction {
		panic(newRangeError(o.vm, "maximumFractionDigits value is out of range."))
	}
	return d
}

// listLimitOptions and listRoundingOptions return names and values for the result of resolvedOptions.
func (d digitOptions) listLimitOptions() []any {
	fields := []any{"minimumIntegerDigits", d.minInteger}
	if d.usesFractionDigits {
		fields = append(fields, "minimumFractionDigits", d.minFraction, "maximumFractionDigits", d.maxFraction)
	}
	if d.usesSignificantDigits {
		fields = append(fields, "minimumSignificantDigits", d.minSignificant, "maximumSignificantDigits", d.maxSignificant)
	}
	return fields
}

func (d digitOptions) listRoundingOptions() []any {
	return []any{"roundingIncrement", d.increment, "roundingMode", d.mode, "roundingPriority", d.priority, "trailingZeroDisplay", d.trailingZeroDisplay}
}

// decimal is the magnitude of a finite number: its coefficient times a power of ten.
type decimal struct {
	coefficient *big.Int
	exponent    int
}

func (d decimal) shiftPoint(digitCount int) decimal {
	return decimal{d.coefficient, d.exponent + digitCount}
}

func (d decimal) isZero() bool { return d.coefficient.Sign() == 0 }

// magnitude is the power of ten of the first digit.
func (d decimal) magnitude() int {
	if d.isZero() {
		return 0
	}
	return len(d.coefficient.String()) - 1 + d.exponent
}

func powerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// roundToExponent rounds n to a multiple of the increment times ten to the power of exponent.
func (d digitOptions) roundToExponent(n decimal, negative bool, exponent int) decimal {
	increment := big.NewInt(int64(d.increment))
	dividend := new(big.Int).Mul(n.coefficient, powerOfTen(max(n.exponent-exponent, 0)))
	divisor := new(big.Int).Mul(increment, powerOfTen(max(exponent-n.exponent, 0)))
	quotient, remainder := dividend.QuoRem(dividend, divisor, new(big.Int))
	direction, isHalfMode := strings.CutPrefix(strings.ToLower(d.mode), "half")
	roundsUp := direction == "expand" || direction == "ceil" && !negative || direction == "floor" && negative || direction == "even" && quotient.Bit(0) == 1
	if comparisonToHalf := new(big.Int).Lsh(remainder, 1).Cmp(divisor); isHalfMode && comparisonToHalf != 0 {
		roundsUp = comparisonToHalf > 0
	}
	if roundsUp && remainder.Sign() != 0 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return decimal{quotient.Mul(quotient, increment), exponent}
}

// numeral is a rounded number, with the padded digits before and after its decimal point.
type numeral struct {
	value             decimal
	integer, fraction string
}

// toNumeral rounds and pads n, which is the magnitude of a negative number if negative is set.
func (d digitOptions) toNumeral(n decimal, negative bool) numeral {
	exponent := -d.maxFraction
	significantExponent := n.magnitude() - d.maxSignificant + 1
	significant := d.usesSignificantDigits && (!d.usesFractionDigits || (significantExponent <= exponent) == (d.priority == "morePrecision"))
	if significant {
		exponent = significantExponent
	}
	n = d.roundToExponent(n, negative, exponent)
	minFraction := d.minFraction
	if significant {
		minFraction = max(d.minSignificant-1-n.magnitude(), 0)
	}
	text := strings.Repeat("0", max(-exponent, 0)) + n.coefficient.String() + strings.Repeat("0", max(exponent, 0))
	point := len(text) + min(exponent, 0)
	integer := strings.TrimLeft(text[:point], "0")
	fraction := strings.TrimRight(text[point:], "0")
	if fraction != "" || d.trailingZeroDisplay == "auto" {
		fraction += strings.Repeat("0", max(minFraction-len(fraction), 0))
	}
	return numeral{n, strings.Repeat("0", max(d.minInteger-len(integer), 0)) + integer, fraction}
}
