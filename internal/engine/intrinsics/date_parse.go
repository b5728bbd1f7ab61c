package intrinsics

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// The standard defines only the ISO format of a date. Programs rely on V8's parsing of other
// formats, which assigns each number and word to the day, the time or the zone.

// dateFields holds the components that have been parsed.
type dateFields struct {
	dayParts, timeParts []int
	// month is the number of a month given by name, or 0. meridiem is the hours that AM or PM adds, or -1.
	month, meridiem int
	// hasZone is false for local time. zoneMinutes is -1 after the colon of an offset, until its minutes are read.
	hasZone                         bool
	zoneSign, zoneHour, zoneMinutes int
}

var (
	isoDate = lazyregexp.New(`^([+-]\d{6}|\d{4})(?:-(0[1-9]|1[0-2])(?:-(0[1-9]|[12]\d|3[01]))?)?` +
		`(?:[Tt](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?:([Zz])|([+-])([01]\d|2[0-3]):?([0-5]\d))?)?$`)
	monthNames = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	zoneHours  = map[string]int{"ut": 0, "utc": 0, "z": 0, "gmt": 0, "edt": 4, "est": 5, "cdt": 5, "cst": 6, "mdt": 6, "mst": 7, "pdt": 7, "pst": 8}
)

// parseDate is Date.parse.
func parseDate(text string) float64 {
	if match := isoDate().FindStringSubmatch(text); match != nil && match[1] != "-000000" {
		fields := dateFields{
			timeParts: []int{parseDigits(match[4]), parseDigits(match[5]), parseDigits(match[6]), parseMilliseconds(match[7])}, meridiem: -1,
			hasZone: match[4] == "" || match[8]+match[9] != "", zoneSign: parseDigits(match[9] + "1"), zoneHour: parseDigits(match[10]), zoneMinutes: parseDigits(match[11]),
		}
		return fields.computeTimeValue(parseDigits(match[1]), max(1, parseDigits(match[2])), max(1, parseDigits(match[3])))
	}
	reader := dateReader{remaining: text, dateFields: dateFields{meridiem: -1}}
	for reader.readISOPrefix(); reader.remaining != ""; {
		if !reader.readToken() {
			return math.NaN()
		}
	}
	if len(reader.dayParts) == 0 {
		return math.NaN()
	}
	return reader.computeTimeValue(reader.resolveCalendarDay())
}

// parseDigits returns 0 for an empty string, and the nearest int32 on overflow.
func parseDigits(digits string) int {
	number, _ := strconv.ParseInt(digits, 10, 32)
	return int(number)
}

func parseMilliseconds(fraction string) int { return parseDigits((fraction + "000")[:3]) }

// resolveCalendarDay assigns dayParts to the year, month and day, by V8's heuristics.
func (f *dateFields) resolveCalendarDay() (year, month, day int) {
	parts := slices.Concat(f.dayParts, []int{1, 1})
	switch yearFirst := parts[0] < 1 || parts[0] > 31; {
	case f.month == 0 && yearFirst:
		year, month, day = parts[0], parts[1], parts[2]
	case f.month == 0:
		month, day, year = parts[0], parts[1], parts[2]
	case yearFirst:
		year, month, day = parts[0], f.month, parts[1]
	default:
		day, month, year = parts[0], f.month, parts[1]
	}
	if year < 50 {
		year += 2000
	} else if year < 100 {
		year += 1900
	}
	return year, month, day
}

func (f *dateFields) computeTimeValue(year, month, day int) float64 {
	timeParts := slices.Concat(f.timeParts, []int{0, 0, 0, 0})[:4]
	if f.meridiem >= 0 {
		if timeParts[0] > 12 {
			return math.NaN()
		}
		timeParts[0] = timeParts[0]%12 + f.meridiem
	}
	isValidTime := timeParts[0] < 24 && timeParts[1] < 60 && timeParts[2] < 60 && timeParts[3] < 1000 || slices.Equal(timeParts, []int{24, 0, 0, 0})
	const maxYear, maxTimeValue = 300_000, 8.64e15
	if !isValidTime || month < 1 || month > 12 || day < 1 || day > 31 || year > maxYear {
		return math.NaN()
	}
	instant := float64(time.Date(year, time.Month(month), day, timeParts[0], timeParts[1], timeParts[2], timeParts[3]*1e6, time.UTC).UnixMilli())
	if f.hasZone {
		instant -= float64(f.zoneSign*(f.zoneHour*60+max(f.zoneMinutes, 0))) * 60_000
	} else {
		instant = convertLocalToUTC(instant)
	}
	if math.Abs(instant) > maxTimeValue {
		return math.NaN()
	}
	return instant
}

type dateReader struct {
	dateFields
	remaining     string
	hasReadNumber bool
}

func (r *dateReader) readWhile(accepts func(rune) bool) string {
	rest := strings.TrimLeftFunc(r.remaining, accepts)
	taken := r.remaining[:len(r.remaining)-len(rest)]
	r.remaining = rest
	return taken
}

func (r *dateReader) readDigits() string {
	return r.readWhile(func(c rune) bool { return c >= '0' && c <= '9' })
}

func (r *dateReader) skipPrefix(symbol string) (found bool) {
	r.remaining, found = strings.CutPrefix(r.remaining, symbol)
	return found
}

// readISOPrefix reads as much of YYYY-MM-DD as the text starts with.
func (r *dateReader) readISOPrefix() {
	for i, maxValue := range []int{9999, 12, 31} {
		start := r.remaining
		digits := r.readDigits()
		if n := parseDigits(digits); len(digits) != len(strconv.Itoa(maxValue)) || i > 0 && (n < 1 || n > maxValue) {
			r.remaining = start
			return
		}
		r.dayParts = append(r.dayParts, parseDigits(digits))
		r.hasReadNumber = true
		if i == 2 || !r.skipPrefix("-") {
			return
		}
	}
}

// readToken reads one token, and reports whether the date may still be valid.
func (r *dateReader) readToken() bool {
	if digits := r.readDigits(); digits != "" {
		r.hasReadNumber = true
		return r.addNumber(parseDigits(digits))
	}
	if word := r.readWhile(func(c rune) bool { return c >= 'A' && !unicode.IsSpace(c) }); word != "" {
		return r.addWord(strings.ToLower(word))
	}
	if r.readWhile(unicode.IsSpace) != "" {
		return true
	}
	symbol := r.remaining[:1]
	r.remaining = r.remaining[1:]
	switch signed := symbol == "+" || symbol == "-"; {
	case symbol == "(":
		r.skipComment()
	case signed && (len(r.timeParts) > 0 || r.hasZone && r.zoneHour == 0 && r.zoneMinutes == 0):
		return r.readZoneOffset(symbol)
	case signed, symbol == ")":
		return !r.hasReadNumber
	}
	return true
}

func (r *dateReader) skipComment() {
	for depth := 1; depth > 0 && r.remaining != ""; r.remaining = r.remaining[1:] {
		depth += strings.Count(r.remaining[:1], "(") - strings.Count(r.remaining[:1], ")")
	}
}

func (r *dateReader) addNumber(n int) bool {
	continuesTime := (len(r.timeParts) == 1 || len(r.timeParts) == 2) && n < 60 || len(r.timeParts) == 3 && n < 1000
	switch {
	case r.skipPrefix("::"):
		r.timeParts = append(r.timeParts, n, 0)
		return len(r.timeParts) == 2
	case r.skipPrefix(":"):
		r.timeParts = append(r.timeParts, n)
		r.skipPrefix(".")
		return len(r.timeParts) <= 4
	case r.skipPrefix(".") && continuesTime:
		fraction := r.readDigits()
		r.finishTime(n, parseMilliseconds(fraction))
		return fraction != ""
	case r.hasZone && r.zoneMinutes < 0 && n < 60:
		r.zoneMinutes = n
	case continuesTime:
		r.finishTime(n)
		return r.remaining == "" || strings.ContainsAny(r.remaining[:1], "+-Zz") || strings.TrimLeftFunc(r.remaining, unicode.IsSpace) != r.remaining
	default:
		r.dayParts = append(r.dayParts, n)
		r.skipPrefix("-")
	}
	return len(r.dayParts) <= 3
}

func (r *dateReader) finishTime(last ...int) {
	r.timeParts = slices.Concat(r.timeParts, last, []int{0, 0})[:4]
}

func (r *dateReader) addWord(word string) bool {
	month := slices.Index(monthNames, word[:min(len(word), 3)])
	switch hours, isZone := zoneHours[word]; {
	case word == "am" && len(r.timeParts) > 0:
		r.meridiem = 0
	case word == "pm" && len(r.timeParts) > 0:
		r.meridiem = 12
	case month >= 0:
		r.month = month + 1
		r.skipPrefix("-")
	case isZone && r.hasReadNumber:
		r.hasZone = true
		r.zoneSign = -1
		r.zoneHour = hours
		r.zoneMinutes = 0
	default:
		// An unknown word is valid only before the first number, and not adjacent to it.
		return !r.hasReadNumber && r.readDigits() == ""
	}
	return true
}

// readZoneOffset reads a zone as H, HH, HMM, HHMM, or the hours of HH:MM.
func (r *dateReader) readZoneOffset(sign string) bool {
	digits := r.readDigits()
	r.hasReadNumber = true
	r.hasZone = true
	r.zoneSign = parseDigits(sign + "1")
	r.zoneHour = parseDigits(digits)
	r.zoneMinutes = 0
	if strings.HasPrefix(r.remaining, ":") {
		r.zoneMinutes = -1
		return true
	}
	if len(digits) > 2 {
		r.zoneHour, r.zoneMinutes = r.zoneHour/100, r.zoneHour%100
	}
	return len(digits) >= 1 && len(digits) <= 4
}
