// Package synthetic multiplies one recorded service into an estate of any size,
// for benchmarks. A service is a function, an alias, a permission, a repository
// and a lifecycle policy.
package synthetic

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Terraform and the aws provider wrote the seed's state and lock file.
//
//go:embed all:seed
var seedFiles embed.FS

const (
	seedName = "service-seed"
	// SeedAccount is also the account of the stand-in's default credentials.
	SeedAccount = "123456789012"
	// ResourcesPerService is how many resources each service has.
	ResourcesPerService = 5
	driftEvery          = 100
)

// World is what AWS holds: by account and region, by table, and by name.
type World map[string]map[string]map[string]json.RawMessage

// Estate is one stack in one account.
type Estate struct {
	Account  string
	Services int
}

// Drifted is how many of the functions have another timeout in AWS.
func (e Estate) Drifted() int { return (e.Services + driftEvery - 1) / driftEvery }

func (e Estate) names() []string {
	names := make([]string, e.Services)
	for i := range names {
		names[i] = fmt.Sprintf("service-%05d", i)
	}
	return names
}

func (e Estate) seed(name string) ([]byte, error) {
	data, err := fs.ReadFile(seedFiles, "seed/"+name)
	return bytes.ReplaceAll(data, []byte(SeedAccount), []byte(e.Account)), err
}

func clone(seed []byte, name string) json.RawMessage {
	return bytes.ReplaceAll(seed, []byte(seedName), []byte(name))
}

// Write puts the configuration and the state in dir, and the objects in world.
func (e Estate) Write(dir string, world World) error {
	variables, err := json.Marshal(map[string][]string{"services": e.names()})
	state, stateErr := e.state()
	if err := errors.Join(err, stateErr, os.MkdirAll(dir, 0o750)); err != nil {
		return err
	}
	files := map[string][]byte{"terraform.tfvars.json": variables, "terraform.tfstate": state}
	for _, name := range []string{"main.tf", "code.zip", ".terraform.lock.hcl"} {
		if files[name], err = e.seed(name); err != nil {
			return err
		}
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return err
		}
	}
	return e.populate(world)
}

func (e Estate) state() ([]byte, error) {
	var state struct {
		Version          int    `json:"version"`
		TerraformVersion string `json:"terraform_version"`
		Serial           int    `json:"serial"`
		Lineage          string `json:"lineage"`
		Resources        []struct {
			Mode      string            `json:"mode"`
			Type      string            `json:"type"`
			Name      string            `json:"name"`
			Provider  string            `json:"provider"`
			Instances []json.RawMessage `json:"instances"`
		} `json:"resources"`
	}
	seed, err := e.seed("terraform.tfstate")
	if err := errors.Join(err, json.Unmarshal(seed, &state)); err != nil {
		return nil, err
	}
	for i, resource := range state.Resources {
		state.Resources[i].Instances = nil
		for _, name := range e.names() {
			state.Resources[i].Instances = append(state.Resources[i].Instances, clone(resource.Instances[0], name))
		}
	}
	return json.MarshalIndent(state, "", "  ")
}

func (e Estate) populate(world World) error {
	var seedWorld World
	seed, err := e.seed("live.json")
	if err := errors.Join(err, json.Unmarshal(seed, &seedWorld)); err != nil {
		return err
	}
	for place, tables := range seedWorld {
		world[place] = map[string]map[string]json.RawMessage{"functions": {}, "repositories": {}}
		for i, name := range e.names() {
			function := clone(tables["functions"][seedName], name)
			if i%driftEvery == 0 {
				function = bytes.Replace(function, []byte(`"Timeout": 30`), []byte(`"Timeout": 900`), 1)
			}
			world[place]["functions"][name] = function
			world[place]["repositories"][name] = clone(tables["repositories"][seedName], name)
		}
	}
	return nil
}
