package funcs

import (
	"crypto/md5"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"hash"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"
)

// digest is a hash and its spelling. Each is a function of a string, and with
// the prefix "file" a function of a file.
type digest struct {
	newHash func() hash.Hash
	spell   func([]byte) string
}

var digests = map[string]digest{
	"md5":          {md5.New, hex.EncodeToString},
	"sha1":         {sha1.New, hex.EncodeToString},
	"sha256":       {sha256.New, hex.EncodeToString},
	"sha512":       {sha512.New, hex.EncodeToString},
	"base64sha256": {sha256.New, toBase64},
	"base64sha512": {sha512.New, toBase64},
}

func cryptoFuncs() table {
	pair := required(cty.String, cty.String)
	all := table{
		"rsadecrypt": strict(pair, cty.String, rsaDecrypt),
		"uuidv5":     strict(pair, cty.String, uuidV5),
	}
	for name, d := range digests {
		all[name] = infallible(func(text string) string {
			h := d.newHash()
			h.Write([]byte(text))
			return d.spell(h.Sum(nil))
		})
	}
	return all
}

var uuidNamespaces = map[string]uuid.UUID{
	"dns":  uuid.NameSpaceDNS,
	"url":  uuid.NameSpaceURL,
	"oid":  uuid.NameSpaceOID,
	"x500": uuid.NameSpaceX500,
}

func uuidV5(args []cty.Value) (cty.Value, error) {
	namespace, named := uuidNamespaces[args[0].AsString()]
	if !named {
		var err error
		if namespace, err = uuid.Parse(args[0].AsString()); err != nil {
			return cty.NilVal, errors.New("the namespace must be dns, url, oid, x500 or a UUID")
		}
	}
	return cty.StringVal(uuid.NewSHA1(namespace, []byte(args[1].AsString())).String()), nil
}

func rsaDecrypt(args []cty.Value) (cty.Value, error) {
	ciphertext, err := fromBase64(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	parsed, err := ssh.ParseRawPrivateKey([]byte(args[1].AsString()))
	key, isRSA := parsed.(*rsa.PrivateKey)
	if err != nil || !isRSA {
		return cty.NilVal, errors.New("the key must be an RSA private key in PEM format, without a passphrase")
	}
	plaintext, err := key.Decrypt(nil, ciphertext, nil) // no options means PKCS #1 v1.5
	return cty.StringVal(string(plaintext)), err
}
