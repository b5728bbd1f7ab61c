package resolve

import (
	"strings"
	"testing"
)

func TestDecodeMatchesKeysExactly(t *testing.T) {
	for text, expected := range map[string]string{
		`{"main": "a"}`:              "a",
		`{"Main": "a"}`:              "",
		`{"main": "a", "MAIN": "b"}`: "a",
		`{"main": "a", "main": "b"}`: "b",
		"\uFEFF" + `{"main": "a"}`:   "a",
	} {
		var actual string
		if err := DecodeJSONObject([]byte(text), JSONFields{"main": &actual}); err != nil || actual != expected {
			t.Errorf("DecodeJSONObject(%s) stored %q and returned %v, expected %q", text, actual, err, expected)
		}
	}
}

func TestDecodeNamesTheKeyOfAnInvalidValue(t *testing.T) {
	err := DecodeJSONObject([]byte(`{"main": 1}`), JSONFields{"main": new(string)})
	if err == nil || !strings.Contains(err.Error(), `invalid value of "main"`) {
		t.Errorf("DecodeJSONObject returned %v, expected an error that names the key", err)
	}
}
