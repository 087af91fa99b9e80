package compare

import (
	"strconv"
	"strings"
)

// exactNumber spells a JSON number so that 100, 1e2 and 100.0 read alike. It
// works on the digits: a float would round, and a big.Rat of 1e999999999 would
// exhaust memory.
func exactNumber(spelling string) string {
	mantissa, power, scaled := strings.Cut(strings.ToLower(spelling), "e")
	exponent := 0
	if scaled {
		parsed, err := strconv.ParseInt(power, 10, 32)
		if err != nil {
			return spelling
		}
		exponent = int(parsed)
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent += len(digits) - len(significant) - len(fraction)
	if negative {
		significant = "-" + significant
	}
	return significant + "e" + strconv.Itoa(exponent)
}
