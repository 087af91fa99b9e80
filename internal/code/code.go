// Package code looks at the image or package behind a resource: whether it is
// the one that the configuration names, and whether it is about to be lost.
package code

import (
	"errors"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/resource"
)

// Checker serves one stack in one pass, from one goroutine.
type Checker struct {
	Read    resource.Reader
	Resolve func(collectors.Place) (collectors.Place, error)
	Memory  *Memory
	// Events is nil unless CloudTrail may be read.
	Events func(collectors.Place, collectors.EventQuery) (collectors.EventPage, error)
	// Started is when the pass began.
	Started time.Time
	// Policies holds, by name, every stack of the pass.
	Policies map[string]Policies

	// Refused holds the cause of each IAM action that AWS turned down.
	Refused map[string]string
	// Warnings say what else kept a check from its answer.
	Warnings []string

	functions    map[collectors.Ref]stated
	aliases      []collectors.Ref
	repositories map[Repository]*repository
	removals     map[collectors.Place]map[string]Entry
	images       bool
}

// stated is what the state says of a function's code.
type stated struct {
	// remote is set for an image or an object in S3, whose versions are worth a call.
	remote     bool
	repository Repository
}

// Note takes one resource of the state, in scope or not.
func (c *Checker) Note(object resource.Object, state resource.Attributes) {
	if s, has := shapeOf(object, state); has && object.Kind == collectors.Function {
		if c.functions == nil {
			c.functions = map[collectors.Ref]stated{}
		}
		uri, _ := s.input(state, "image_uri")
		image, _ := parseImage(uri)
		inS3, _ := s.object(object.Place, state)
		c.functions[object.Ref], c.images = stated{uri != "" || inS3.Name != "", image.Repository}, c.images || uri != ""
	}
}

// RepositoryOf gives the repository of a noted function, also for its aliases.
func (c *Checker) RepositoryOf(object resource.Object) (collectors.Ref, bool) {
	r := c.functions[object.Sibling(collectors.Function, "")].repository
	ref := collectors.Ref{Place: collectors.Place{Account: r.Account, Region: r.Region}, Kind: collectors.Repository, Name: r.Name}
	return ref, r.Name != "" && (object.Kind == collectors.Function || object.Kind == collectors.Alias)
}

// Reads gives what to read ahead for a resource. It calls configured only where that decides.
func (c *Checker) Reads(object resource.Object, state resource.Attributes, configured func() *resource.Configured) []collectors.Ref {
	if object.Kind == collectors.Alias {
		c.aliases = append(c.aliases, object.Sibling(collectors.Function, state.Text("function_version")))
	}
	s, has := shapeOf(object, state)
	if !has {
		return nil
	}
	uri, _ := s.input(state, "image_uri")
	if image, ok := parseImage(uri); ok {
		r := c.repository(image.Repository, object.Place)
		return []collectors.Ref{r.ref(collectors.Images), r.ref(collectors.LifecyclePolicy)}
	}
	if inS3, _ := s.object(object.Place, state); inS3.Name == "" {
		return nil
	}
	if config := configured(); config != nil && !s.ignored(config) {
		if named, _ := s.wantedObject(object.Place, config, config.Values, state); named.Name != "" {
			return []collectors.Ref{named}
		}
	}
	return nil
}

// Versions gives, once every resource is noted, the versions to read ahead for the aliases.
func (c *Checker) Versions() (refs []collectors.Ref) {
	for _, version := range c.aliases {
		if c.functions[unqualified(version)].remote && version.Qualifier != "" {
			refs = append(refs, version)
		}
	}
	return refs
}

// MayRunImages reports whether any noted resource can need the lifecycle policies.
func (c *Checker) MayRunImages() bool {
	for _, version := range c.aliases {
		if _, inState := c.functions[unqualified(version)]; !inState {
			return true
		}
	}
	return c.images
}

// Release drops what was read, once the stack is judged.
func (c *Checker) Release() { c.repositories, c.removals = nil, nil }

func unqualified(ref collectors.Ref) collectors.Ref {
	ref.Qualifier = ""
	return ref
}

// failure gives the error of a read if that is to make a resource unverified. A
// refusal is only noted, so that an IAM policy without these actions keeps working.
func (c *Checker) failure(err error) error {
	if action := collectors.Refusal(err); action != "" {
		if c.Refused == nil {
			c.Refused = map[string]string{}
		}
		c.Refused[action] = collectors.Cause(err)
		return nil
	}
	if errors.Is(err, resource.ErrMissing) || collectors.MidUpdate(err) {
		return nil
	}
	return err
}

// justDeployed reports whether an object has changed during the pass, so that
// its code may be newer than what was read of ECR or S3.
func (c *Checker) justDeployed(modified time.Time) bool {
	return modified.After(c.Started) && !modified.After(time.Now())
}
