package vfs

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestContains(t *testing.T) {
	for _, test := range []struct {
		dir, path string
		expected  bool
	}{
		{"/a", "/a", true},
		{"/a", "/a/b/c", true},
		{"/", "/a", true},
		{"/a", "/ab", false},
		{"/a/b", "/a", false},
	} {
		if actual := Contains(filepath.FromSlash(test.dir), filepath.FromSlash(test.path)); actual != test.expected {
			t.Errorf("Contains(%q, %q): got %v, expected %v", test.dir, test.path, actual, test.expected)
		}
	}
}

func TestAncestors(t *testing.T) {
	for dir, expected := range map[string]string{"/a/b": "/a/b /a /", "/": "/", "": ""} {
		ancestors := slices.Collect(Ancestors(filepath.FromSlash(dir)))
		if actual := filepath.ToSlash(strings.Join(ancestors, " ")); actual != expected {
			t.Errorf("Ancestors(%q): got %q, expected %q", dir, actual, expected)
		}
	}
}

func TestCommonAncestor(t *testing.T) {
	for dirs, expected := range map[string]string{"": "", "/a/b": "/a/b", "/a/b /a/bc /a/b/d": "/a", "/a /b": "/"} {
		if actual := filepath.ToSlash(CommonAncestor(strings.Fields(filepath.FromSlash(dirs)))); actual != expected {
			t.Errorf("CommonAncestor(%s): got %q, expected %q", dirs, actual, expected)
		}
	}
}
