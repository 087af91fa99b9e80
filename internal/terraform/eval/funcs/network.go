package funcs

import (
	"errors"
	"math/big"
	"net"
	"regexp"
	"strings"

	"github.com/apparentlymart/go-cidr/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"
)

func networkFuncs() table {
	return table{
		"cidrcontains": onNetwork(cidrContains, cty.Bool, required(cty.String), nil),
		"cidrhost":     onNetwork(cidrHost, cty.String, required(cty.Number), nil),
		"cidrnetmask":  onNetwork(cidrNetmask, cty.String, nil, nil),
		"cidrsubnet":   onNetwork(cidrSubnet, cty.String, required(cty.Number, cty.Number), nil),
		"cidrsubnets":  onNetwork(cidrSubnets, cty.List(cty.String), nil, &required(cty.Number)[0]),
	}
}

// onNetwork makes a function whose first argument is a prefix in CIDR notation.
func onNetwork(impl func(*net.IPNet, []cty.Value) (cty.Value, error), result cty.Type, params []function.Parameter, rest *function.Parameter) function.Function {
	return define(append(required(cty.String), params...), rest, result, func(args []cty.Value) (cty.Value, error) {
		network, err := parseNetwork(args[0].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		return impl(network, args[1:])
	})
}

// Go refuses "010.0.0.0" as ambiguous; Terraform reads it as decimal.
var leadingZeros = regexp.MustCompile(`\b0+([[:xdigit:]])`)

func parseNetwork(text string) (*net.IPNet, error) {
	_, network, err := net.ParseCIDR(leadingZeros.ReplaceAllString(text, "$1"))
	if err != nil {
		return nil, errors.New("not a network in CIDR notation")
	}
	return network, nil
}

func wholeNumber(v cty.Value) (*big.Int, error) {
	n := new(big.Int)
	return n, gocty.FromCtyValue(v, n)
}

func cidrHost(network *net.IPNet, args []cty.Value) (cty.Value, error) {
	number, err := wholeNumber(args[0])
	if err != nil {
		return cty.NilVal, err
	}
	address, err := cidr.HostBig(network, number)
	return cty.StringVal(address.String()), err
}

func cidrNetmask(network *net.IPNet, _ []cty.Value) (cty.Value, error) {
	if network.IP.To4() == nil {
		return cty.NilVal, errors.New("only an IPv4 network has a netmask")
	}
	return cty.StringVal(net.IP(network.Mask).String()), nil
}

func cidrSubnet(network *net.IPNet, args []cty.Value) (cty.Value, error) {
	var newBits int
	if err := gocty.FromCtyValue(args[0], &newBits); err != nil {
		return cty.NilVal, err
	}
	number, err := wholeNumber(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	if number.Sign() < 0 {
		return cty.NilVal, errDisputed
	}
	subnet, err := cidr.SubnetBig(network, newBits, number)
	return cty.StringVal(subnet.String()), err
}

// cidrSubnets packs subnets in order, each at the first boundary of its own size.
func cidrSubnets(network *net.IPNet, args []cty.Value) (cty.Value, error) {
	if len(args) == 0 {
		return cty.ListValEmpty(cty.String), nil
	}
	if network.IP.IsUnspecified() {
		return cty.NilVal, errDisputed
	}
	// The network is measured in the smallest subnets that can be asked for.
	const maxNewBits = 32
	var used int64
	subnets := make([]cty.Value, len(args))
	for i, arg := range args {
		var newBits int
		if err := gocty.FromCtyValue(arg, &newBits); err != nil || newBits < 1 || newBits > maxNewBits {
			return cty.NilVal, function.NewArgErrorf(i+1, "a prefix grows by 1 to %d bits", maxNewBits)
		}
		size := int64(1) << (maxNewBits - newBits)
		number := (used + size - 1) / size
		subnet, err := cidr.SubnetBig(network, newBits, big.NewInt(number))
		if err != nil {
			return cty.NilVal, function.NewArgErrorf(i+1, "the network has no room for this subnet")
		}
		subnets[i], used = cty.StringVal(subnet.String()), (number+1)*size
	}
	return cty.ListVal(subnets), nil
}

// cidrContains takes an address or a whole network.
func cidrContains(network *net.IPNet, args []cty.Value) (cty.Value, error) {
	text := args[0].AsString()
	switch {
	case strings.Contains(text, "/"):
	case strings.Contains(text, ":"):
		text += "/128"
	default:
		text += "/32"
	}
	inner, err := parseNetwork(text)
	if err != nil {
		return cty.NilVal, err
	}
	if (inner.IP.To4() == nil) != (network.IP.To4() == nil) {
		return cty.NilVal, errors.New("one argument is IPv4 and the other IPv6")
	}
	first, last := cidr.AddressRange(inner)
	return cty.BoolVal(network.Contains(first) && network.Contains(last)), nil
}
