package code

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/retention"
	"github.com/tfwitness/tfwitness/internal/rule"
)

// horizon is how far ahead a lifecycle policy counts as a danger.
const horizon = 14 * day

// Safety says whether what a function or an alias runs can go on running.
type Safety struct {
	Path compare.Path
	// Status is where drift would tell that the function has failed. It is nil for an alias.
	Status compare.Path
	// Danger is the worst that was found, or nil.
	Danger *Danger
	// Err says why AWS would not tell, unless it refused.
	Err error
	// Repositories are those that it runs images from.
	Repositories []Use

	checker *Checker
	// untold holds the checks that could not see all they need.
	untold map[finding.Check]bool
}

// Use is a repository that an image is run from.
type Use struct {
	Repository
	// AtRisk is set unless every configured or planned policy is known to keep the image.
	AtRisk bool
}

// Danger is one reason why code cannot run, or soon will not.
type Danger struct {
	Check finding.Check
	// Value stands for what is in danger.
	Value string
	// Related are the resources of the lifecycle policy.
	Related              []finding.Claimant
	Assumes              []string
	Message, Why, Advice string

	from time.Time
}

// Foreseen reports whether the harm is still to come.
func (d *Danger) Foreseen() bool {
	return d.Check == finding.CheckRetention || d.Check == finding.CheckIntendedRetention
}

// checks has the gravest first.
var checks = []finding.Check{finding.CheckImage, finding.CheckHealth, finding.CheckRetention, finding.CheckIntendedRetention}

// Outcome says what the check of a tracked finding saw, now that it finds nothing.
func (s *Safety) Outcome(f finding.Finding) observation.Outcome {
	switch check := f.Facts.Check; {
	case s == nil || s.untold[check]:
		return observation.Untold
	case check == finding.CheckIntendedRetention:
		return s.checker.intentOutcome(f)
	}
	return observation.Clear
}

// version is what GetFunction says of one.
type version struct {
	// number is empty for the function's own.
	number                            string
	state, reason, packageType, image string
	modified                          time.Time
}

func versionOf(number string, configuration, code any) version {
	return version{
		number: number, state: resource.LookupText(configuration, "State"), reason: resource.LookupText(configuration, "StateReasonCode"),
		packageType: resource.LookupText(configuration, "PackageType"), image: resource.LookupText(code, "ResolvedImageUri"),
		modified: resource.ParseMoment(resource.Lookup(configuration, "LastModified")),
	}
}

func (c *Checker) readVersion(ref collectors.Ref) (version, error) {
	reply, err := resource.Decode[map[string]any](c.Read, ref)
	return versionOf(ref.Qualifier, reply["Configuration"], reply["Code"]), err
}

// down is false for a function that only sleeps, and wakes with the next call.
func (v version) down() bool {
	return (v.state == "Inactive" || v.state == "Failed") && !slices.Contains([]string{"", "Idle", "Restoring"}, v.reason)
}

// assessor looks at what one resource runs.
type assessor struct {
	*Safety
	address string
	place   collectors.Place
}

// Assess gives nil for a resource that runs nothing. Tracked says that an earlier pass found it in danger.
func (c *Checker) Assess(address string, w *resource.Witnesses, tracked bool) *Safety {
	a := assessor{&Safety{checker: c, untold: map[finding.Check]bool{}}, address, w.Object.Place}
	switch s, hasCode := shapeOf(w.Object, w.State); {
	case w.Object.Kind == collectors.Alias:
		a.Path = compare.Keys("function_version")
		a.assessAlias(w, tracked)
	case w.Object.Kind == collectors.Function && hasCode:
		own := versionOf("", w.Reply(), w.Reply()["Code"])
		if a.Path, a.Status = compare.Keys("state"), compare.Keys("state"); own.packageType == "Image" {
			a.Path = compare.Keys(s.steps("image_uri")...)
		}
		a.assess(own)
		if reply, has := w.Reply()["@published"].(map[string]any); has {
			published := versionOf(rule.LatestPublished, reply, reply["Code"])
			if published.down() && !own.down() {
				a.Status = compare.Keys("latest_published", "state")
			}
			a.assess(published)
		}
	default:
		return nil
	}
	return a.Safety
}

func (a assessor) assessAlias(w *resource.Witnesses, tracked bool) {
	ref := w.Object.Sibling(collectors.Function, "")
	// The versions of a local package cost no call while the function is well.
	if noted, inState := a.checker.functions[ref]; !noted.remote && !tracked {
		function, err := a.checker.readVersion(ref)
		if err != nil && !inState {
			a.Err = a.checker.failure(err)
		}
		if err != nil || function.packageType != "Image" && !function.down() {
			return
		}
	}
	numbers := []string{resource.LookupText(w.Reply(), "FunctionVersion")}
	weights, _ := resource.Lookup(w.Reply(), "RoutingConfig", "AdditionalVersionWeights").(map[string]any)
	for _, number := range append(numbers, slices.Sorted(maps.Keys(weights))...) {
		if v, err := a.checker.readVersion(w.Object.Sibling(collectors.Function, number)); err != nil {
			a.cannotTell(err, checks...)
		} else {
			a.assess(v)
		}
	}
}

func (a assessor) cannotTell(err error, which ...finding.Check) {
	for _, check := range which {
		a.untold[check] = true
	}
	a.Err = cmp.Or(a.Err, a.checker.failure(err))
}

// found keeps the gravest danger and, among equals, the nearest.
func (a assessor) found(v version, d Danger) {
	d.Value = cmp.Or(v.number, v.image, v.state)
	if was := a.Danger; was == nil || cmp.Or(cmp.Compare(slices.Index(checks, d.Check), slices.Index(checks, was.Check)), d.from.Compare(was.from)) < 0 {
		a.Danger = &d
	}
}

func (a assessor) assess(v version) {
	if v.down() {
		a.found(v, isDown(v))
	} else if v.state == "" || v.state == "Failed" {
		a.cannotTell(nil, finding.CheckHealth)
	}
	if v.packageType != "Image" {
		return
	}
	unseen := []finding.Check{finding.CheckImage, finding.CheckRetention, finding.CheckIntendedRetention}
	name, ok := parseImage(v.image)
	if !ok || name.digest == "" {
		a.cannotTell(nil, unseen...)
		return
	}
	use := Use{name.Repository, true}
	r := a.checker.repository(name.Repository, a.place)
	err := r.list()
	switch image, present := r.byName[name.digest]; {
	case err != nil, !present && a.checker.justDeployed(v.modified):
		a.cannotTell(err, unseen...)
	case !present || image.Archived:
		d := isLost(v, present)
		if removal, known := r.removal(name.digest); known {
			d.Message, d.Related = d.Message+" "+removal, a.checker.holders(r.Repository)
		}
		a.found(v, d)
		use.AtRisk = present
	default:
		a.assessHeldPolicy(v, r, name.digest)
		use.AtRisk = !a.assessIntendedPolicies(v, r, name.digest)
	}
	a.Repositories = append(a.Repositories, use)
}

func (a assessor) assessHeldPolicy(v version, r *repository, digest string) {
	held, err := r.policy()
	fate, told := retention.Fate{}, err == nil
	if told && held != "" {
		fate, told, err = a.fate(r, held, digest)
	}
	if told {
		r.rememberFate(digest, fate)
	} else {
		a.cannotTell(err, finding.CheckRetention, finding.CheckIntendedRetention)
	}
	if fate.Rule != 0 {
		d := isSelected(v, fate, nil, a.checker.Started)
		d.Related = a.checker.holders(r.Repository)
		a.found(v, d)
	}
}

// assessIntendedPolicies reports whether all of them are known to keep the image.
func (a assessor) assessIntendedPolicies(v version, r *repository, digest string) (kept bool) {
	kept = true
	for _, stack := range slices.Sorted(maps.Keys(a.checker.Policies)) {
		for _, i := range a.checker.Policies[stack].intended[r.Repository] {
			fate, told, err := a.fate(r, i.text, digest)
			if kept = kept && told && fate.Rule == 0; !told {
				a.cannotTell(err, finding.CheckIntendedRetention)
			} else if fate.Rule != 0 {
				d := isSelected(v, fate, &i, a.checker.Started)
				d.Related, d.Assumes = []finding.Claimant{{Stack: stack, Address: i.address}}, i.assumes
				a.found(v, d)
			}
		}
	}
	return kept
}

// fate is the zero value unless the policy is known to select the image within the horizon.
func (a assessor) fate(r *repository, text, digest string) (fate retention.Fate, told bool, err error) {
	c := a.checker
	forecast, parsed := r.forecasts[text]
	if !parsed {
		if policy, err := retention.Parse(text); err != nil {
			c.warn("a lifecycle policy over the image of " + a.address + " is not evaluated: " + err.Error())
		} else {
			forecast = policy.Forecast(r.images, c.Started)
		}
		r.forecasts[text] = forecast
	}
	for forecast != nil && err == nil {
		fate, unread := forecast.Of(digest, r.children)
		switch {
		case !fate.By(c.Started.Add(horizon)):
			return retention.Fate{}, true, nil
		case len(unread) > 0:
			err = r.readIndexes(unread...)
		case fate.Unsure:
			c.warn("whether rule " + strconv.Itoa(fate.Rule) + " of a lifecycle policy selects the image of " + a.address +
				" is unknown: ECR does not say how it counts signatures, or images of one moment")
			return retention.Fate{}, false, nil
		default:
			return fate, true, nil
		}
	}
	return retention.Fate{}, false, err
}

func (c *Checker) warn(text string) {
	if !slices.Contains(c.Warnings, text) {
		c.Warnings = append(c.Warnings, text)
	}
}
