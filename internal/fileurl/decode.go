package fileurl

import (
	"encoding/base64"
	"strconv"
	"strings"
)

// PercentDecode implements the URL standard's percent-decode. Unlike net/url, it keeps a "%" that does not start a valid escape.
func PercentDecode(text string) []byte {
	decoded := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if value, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c = byte(value)
				i += 2
			}
		}
		decoded = append(decoded, c)
	}
	return decoded
}

// DecodeDataURL returns the body of a data: URL. header and data are the text before and after its first comma.
// If the base64 is invalid, it returns the bytes decoded so far together with the error.
func DecodeDataURL(header, data string) ([]byte, error) {
	body := PercentDecode(data)
	if !strings.HasSuffix(header, ";base64") {
		return body, nil
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(string(body), "="))
}
