package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/resource/types"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// target is one resource to audit, and the object that it names.
type target struct {
	instance *terraform.Instance
	of       *resource.Type
	object   resource.Object
	// families are those whose calls bear on it, its own first.
	families []attribution.Family
	// err says why the object cannot be read.
	err error
	// swept is set when its attachments are looked for.
	swept bool
	// elsewhere is set when a newer copy of the state has the object too.
	elsewhere bool
	// result is nil for one that is out of scope.
	result *judge.Result
}

var (
	errNoName = errors.New("the state does not say which object it is")
	errNoHome = errors.New("the state does not say which account or region it is in")
)

// neighbours holds what is known of the places that one provider configuration reaches.
type neighbours struct {
	places []collectors.Place
	// byName holds the places of the objects with one name, and of the resources in one module.
	byName map[string][]collectors.Place
}

func (n *neighbours) add(place collectors.Place, names ...string) {
	if !slices.Contains(n.places, place) {
		n.places = append(n.places, place)
	}
	for _, name := range names {
		if !slices.Contains(n.byName[name], place) {
			n.byName[name] = append(n.byName[name], place)
		}
	}
}

// agreed gives the one value that the nearest neighbours have. `terraform show
// -json` does not tell provider aliases apart, so they may not agree.
func (n *neighbours) agreed(part func(collectors.Place) string, names ...string) (value string, ambiguous bool) {
	circles := [][]collectors.Place{n.places}
	for _, name := range names {
		circles = append(circles, n.byName[name])
	}
	for _, circle := range circles {
		var values []string
		for _, place := range circle {
			if v := part(place); v != "" && !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
		if len(values) == 1 {
			return values[0], false
		}
		ambiguous = ambiguous || len(values) > 1
	}
	return "", ambiguous
}

// locator finds the account and region of resources that do not record them.
type locator struct {
	*witnesses
	audited map[terraform.Provider]*neighbours
	others  map[terraform.Provider]*neighbours
}

func group(groups map[terraform.Provider]*neighbours, provider terraform.Provider) *neighbours {
	if groups[provider] == nil {
		groups[provider] = &neighbours{byName: map[string][]collectors.Place{}}
	}
	return groups[provider]
}

func (t *target) circles() []string {
	return []string{"name " + t.object.Name, "module " + t.instance.Module}
}

// unaudited reads the places of the other services' resources, only once one is needed.
func (l *locator) unaudited(provider terraform.Provider) *neighbours {
	if l.others == nil {
		l.others = map[terraform.Provider]*neighbours{}
		for _, instance := range l.state.Instances {
			if _, standing := types.Lookup(instance.Type); standing != types.Audited && !instance.Data {
				if attributes, err := instance.Attributes(); err == nil {
					group(l.others, instance.Provider).add(resource.PlaceOf(attributes))
				}
			}
		}
	}
	return group(l.others, provider)
}

func (l *locator) complete(t *target) error {
	place := &t.object.Place
	if l.homes != nil {
		home := l.homes[t.instance.Address]
		if home == nil {
			return errNoHome
		}
		*place = *home
		return nil
	}
	account, region := t.instance.Home()
	place.Account, place.Region = cmp.Or(place.Account, account), cmp.Or(place.Region, region)
	for _, part := range []struct {
		value *string
		of    func(collectors.Place) string
	}{
		{&place.Account, func(p collectors.Place) string { return p.Account }},
		{&place.Region, func(p collectors.Place) string { return p.Region }},
	} {
		if *part.value != "" {
			continue
		}
		value, ambiguous := group(l.audited, t.instance.Provider).agreed(part.of, t.circles()...)
		if ambiguous {
			return errNoHome
		}
		if value == "" {
			// Some of them, such as a policy's, are not where their provider is.
			value, _ = l.unaudited(t.instance.Provider).agreed(part.of)
		}
		*part.value = value
	}
	if place.Region == "" && l.config != nil {
		configured, _ := l.config.Resource(t.instance.Address)
		place.Region = configured.Provider.Region
	}
	if place.Account == "" && t.of.ViaCloudControl() && t.object.Name != "" {
		l.joinNamesake(t)
	}
	if place.Region == "" && t.of.ViaCloudControl() {
		place.Region = l.regionOfAWSProvider()
	}
	return nil
}

// regionOfAWSProvider gives the one region that the state's audited aws resources are in, or "". It is a better guess
// for awscc than the region of whoever audits. Others, such as a certificate, are often elsewhere under an alias.
func (l *locator) regionOfAWSProvider() string {
	var all neighbours
	for provider, n := range l.audited {
		if provider.Type == "aws" {
			all.places = append(all.places, n.places...)
		}
	}
	region, _ := all.agreed(func(p collectors.Place) string { return p.Region })
	return region
}

// joinNamesake puts an awscc attachment where the aws provider has the one function of that name.
func (l *locator) joinNamesake(t *target) {
	var places []collectors.Place
	for _, n := range l.audited {
		places = append(places, n.byName[t.circles()[0]]...)
	}
	places = slices.Compact(slices.DeleteFunc(places, func(p collectors.Place) bool { return t.object.Region != "" && p.Region != t.object.Region }))
	if len(places) == 1 {
		t.object.Place = places[0]
	}
}

// locate says which object each audited resource of a stack is, and lists what to read.
func (s *stackPass) locate() error {
	l := &locator{witnesses: &s.witnesses, audited: map[terraform.Provider]*neighbours{}}
	var homeless []*target
	for _, instance := range s.state.Instances {
		declared := s.tally.count(instance)
		if _, standing := types.Lookup(instance.Type); instance.Data || standing == types.OutOfScope && types.KindOf(instance.Type) == "" {
			continue
		}
		attributes, err := instance.Attributes()
		if err != nil {
			return fmt.Errorf("state of %s: %w", s.judged.Name, err)
		}
		if declared == nil {
			s.presumed = append(s.presumed, resource.Presume(types.KindOf(instance.Type), attributes))
			s.notePlace(resource.PlaceOf(attributes))
			continue
		}
		place := resource.PlaceOf(attributes)
		object, named := declared.Identify(attributes, place)
		t := &target{instance: instance, of: declared, object: object}
		s.targets = append(s.targets, t)
		if place.Partition != "" {
			group(l.audited, instance.Provider).add(place, t.circles()...)
		}
		switch {
		case !named:
			t.object.Region, t.err = "", errNoName
		case place.Account == "" || place.Region == "":
			homeless = append(homeless, t)
		default:
			s.want(t, attributes)
		}
	}
	for _, t := range homeless {
		if t.err = l.complete(t); t.err != nil {
			t.object.Region = ""
			continue
		}
		attributes, err := t.instance.Attributes()
		if err != nil {
			return err
		}
		s.want(t, attributes)
	}
	s.wanted = append(s.wanted, s.code.Versions()...)
	s.followRepositories()
	return nil
}

func (s *stackPass) want(t *target, attributes resource.Attributes) {
	place, err := s.aws.Resolve(t.object.Place)
	if err != nil {
		s.notePlace(t.object.Place)
		t.err = err
		t.object.Partition = cmp.Or(t.object.Partition, "aws")
		return
	}
	t.object.Place = place
	s.notePlace(place)
	if t.families == nil {
		t.families = []attribution.Family{attribution.FamilyOf(t.object.Ref)}
	}
	s.code.Note(t.object, attributes)
	options := s.run.options
	if options.Only != "" || !s.inScope(t) {
		// The few objects that are needed are read on demand.
		return
	}
	s.wanted = append(append(s.wanted, t.of.Reads(t.object, attributes)...), s.codeReads(t, attributes)...)
	if series, publishes := t.of.Series(t.object, attributes); publishes && options.Series != nil && options.Scope == nil {
		s.wanted = append(s.wanted, series.Ref)
	}
	if t.swept = options.Sweeps != nil && options.Sweeps(s.judged.Name, t.instance.Address); t.swept {
		s.wanted = append(s.wanted, t.of.AttachmentReads(t.object, attributes)...)
	}
}

func (s *stackPass) notePlace(place collectors.Place) {
	if !slices.Contains(s.places, place) {
		s.places = append(s.places, place)
	}
}
