package resolve

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/cloche/cloche/internal/vfs"
)

// JSONFields maps each key to decode to a pointer that receives its value. A pointer to a struct would match nested
// keys in any case, so use a map for a nested object, or a type whose UnmarshalJSON calls [DecodeJSONObject].
type JSONFields map[string]any

// DecodeJSONObject decodes the keys that fields names from the JSON object in data, and ignores the other keys. As in JSON.parse,
// keys are case-sensitive and the last duplicate wins; encoding/json would match struct fields in any case. data may start with a byte order mark.
func DecodeJSONObject(data []byte, fields JSONFields) error {
	object, err := parseJSONObject(data)
	if err != nil {
		return err
	}
	return object.decodeFields(fields)
}

// jsonObject is a JSON object whose values are not decoded yet.
type jsonObject map[string]json.RawMessage

func parseJSONObject(data []byte) (jsonObject, error) {
	var object map[string]json.RawMessage
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &object)
	return object, err
}

func (o jsonObject) decodeFields(fields JSONFields) error {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value, ok := o[key]
		if !ok {
			continue
		}
		if err := json.Unmarshal(value, fields[key]); err != nil {
			return fmt.Errorf("invalid value of %q: %w", key, err)
		}
	}
	return nil
}

// readString returns the value of key, or "" if it is missing or not a string.
func (o jsonObject) readString(key string) string {
	var value string
	if raw, ok := o[key]; !ok || json.Unmarshal(raw, &value) != nil {
		return ""
	}
	return value
}

// ReadJSONC decodes the file at path into value. The file may have comments and trailing commas. An empty file leaves value unchanged.
func ReadJSONC(files vfs.FS, path string, value any) error {
	data, err := files.ReadFile(path)
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if err == nil && len(bytes.TrimSpace(data)) > 0 {
		// hujson requires a newline after a final line comment.
		data, err = hujson.Standardize(append(slices.Clip(data), '\n'))
		if err == nil {
			err = json.Unmarshal(data, value)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return nil
}
