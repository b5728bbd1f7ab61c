package jestcompat

import (
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

// fillValue sets every exported field that is reachable from value to a distinct nonzero value. It stops at slices that are nested depth levels deep.
func fillValue(value reflect.Value, counter *int64, depth int) {
	*counter++
	switch value.Kind() {
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int, reflect.Int64:
		value.SetInt(*counter)
	case reflect.String:
		value.SetString(strconv.FormatInt(*counter, 10))
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillValue(value.Elem(), counter, depth)
	case reflect.Slice:
		if depth > 0 {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
			fillValue(value.Index(0), counter, depth-1)
		}
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[time.Time]() {
			value.Set(reflect.ValueOf(time.Unix(*counter, 0)))
		}
		for index := range value.NumField() {
			if value.Field(index).CanSet() {
				fillValue(value.Field(index), counter, depth)
			}
		}
	default:
		panic("fillValue does not support " + value.Type().String())
	}
}

func TestConversionKeepsEveryField(t *testing.T) {
	expected := &Report{junitNames: result.JUnitNames{Run: "all"}}
	fillValue(reflect.ValueOf(expected).Elem(), new(int64), 5)
	if actual := exportRun(importRun(expected)); !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %+v, expected %+v", actual, expected)
	}
}
