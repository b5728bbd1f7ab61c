package network

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
)

var distinguishedNameAttributes = map[string]string{"2.5.4.3": "CN", "2.5.4.6": "C", "2.5.4.7": "L", "2.5.4.8": "ST", "2.5.4.10": "O", "2.5.4.11": "OU"}

// newCertificateObject returns the result of getPeerCertificate.
func newCertificateObject(h *builtins.Host, c *x509.Certificate) goja.Value {
	const dateLayout = "Jan _2 15:04:05 2006 GMT"
	sha1Sum := sha1.Sum(c.Raw)
	sha256Sum := sha256.Sum256(c.Raw)
	object := h.NewRecord("subject", newDistinguishedNameObject(h, c.Subject), "issuer", newDistinguishedNameObject(h, c.Issuer), "ca", c.IsCA,
		"valid_from", c.NotBefore.UTC().Format(dateLayout), "valid_to", c.NotAfter.UTC().Format(dateLayout),
		"fingerprint", formatFingerprint(sha1Sum[:]), "fingerprint256", formatFingerprint(sha256Sum[:]),
		"serialNumber", fmt.Sprintf("%X", c.SerialNumber.Bytes()), "raw", buffer.New(h, slices.Clone(c.Raw)))
	var names []string
	for _, name := range c.DNSNames {
		// Escape commas, so that one name cannot be parsed as two.
		names = append(names, "DNS:"+strings.ReplaceAll(name, ",", `\u002c`))
	}
	for _, ip := range c.IPAddresses {
		names = append(names, "IP Address:"+ip.String())
	}
	if len(names) > 0 {
		ecma.Define(object, "subjectaltname", h.ToValue(strings.Join(names, ", ")))
	}
	return object
}

func newDistinguishedNameObject(h *builtins.Host, name pkix.Name) goja.Value {
	object := h.CreateObject(nil)
	for _, attribute := range name.Names {
		id := attribute.Type.String()
		ecma.Define(object, cmp.Or(distinguishedNameAttributes[id], id), h.ToValue(fmt.Sprint(attribute.Value)))
	}
	return object
}

func formatFingerprint(sum []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":")
}
