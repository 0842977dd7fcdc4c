package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"gatewayd/audit/policy"
	"gatewayd/upstream"
)

const (
	whereIsToken    = "Settings > Authentication > API token"
	whereIsPassword = "Settings > Authentication > Lock screen password (for a server, --accessAuthCode)"
)

// kernelCandidates gives the addresses to try. One that the owner has named is the only one.
func kernelCandidates(named, configured, home string) []string {
	if named != "" || configured != policy.DefaultAPIURL {
		return []string{cmp.Or(named, configured)}
	}
	// SiYuan notes the port of every kernel that it starts, by process id.
	var ports map[string]string
	text, _ := os.ReadFile(filepath.Join(home, ".config", "siyuan", "port.json"))
	_ = json.Unmarshal(text, &ports) // Without that file the usual address is all that we know.
	candidates := []string{policy.DefaultAPIURL}
	for _, port := range slices.Compact(slices.Sorted(maps.Values(ports))) {
		if address := "http://127.0.0.1:" + port; address != policy.DefaultAPIURL && strings.Trim(port, "0123456789") == "" {
			candidates = append(candidates, address)
		}
	}
	return candidates
}

// check runs one probe on a client of its own, since a client pauses after a rejected token.
func (s *setup) check(token string, probe func(*upstream.Client, context.Context) error) error {
	target := s.target
	target.Token = token
	kernel := upstream.New(upstream.Config{Target: target})
	defer kernel.Close()
	ctx, cancel := context.WithTimeout(s, promptTimeout)
	defer cancel()
	return probe(kernel, ctx)
}

// tryAddress sends no token, since something other than SiYuan may answer.
func (s *setup) tryAddress(address string) (err error) {
	if s.target.Address, err = upstream.ParseAddress(address); err != nil {
		return err
	}
	if own, err := s.address(); err == nil && s.target.Address.Reaches(own) {
		return fmt.Errorf("%s is the gateway's own address, not SiYuan's", s.target.Address)
	}
	return s.check("", func(kernel *upstream.Client, ctx context.Context) error {
		version, err := kernel.Version(ctx)
		if upstream.Failed(err, upstream.Unreachable) {
			return fmt.Errorf("SiYuan does not answer at %s; start it, or give its address", s.target.Address)
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.target.Address, err)
		}
		s.say("Found SiYuan %s at %s.", version, s.target.Address)
		return nil
	})
}

func (s *setup) findKernel() error {
	inEnvironment := overrides().KernelURL
	if s.URL != "" && inEnvironment != "" && s.URL != inEnvironment {
		return errors.New("--url differs from SIYUAN_API_URL, which would win over it; unset one of them")
	}
	home, _ := os.UserHomeDir()
	candidates := kernelCandidates(cmp.Or(s.URL, inEnvironment), s.config.APIURL, home)
	err := s.tryAddress(candidates[0])
	for _, candidate := range candidates[1:] {
		if err != nil && s.tryAddress(candidate) == nil {
			s.note("that is not SiYuan's usual port; if it changes when SiYuan restarts, run setup again")
			err = nil
		}
	}
	switch {
	case err != nil && inEnvironment != "":
		return fmt.Errorf("SIYUAN_API_URL: %w", err)
	case err != nil && s.dialog == nil:
		return fmt.Errorf("%w (--url names another address)", err)
	case err != nil:
		s.say("%s", err)
		err = s.dialog.ask("SiYuan's address?", candidates[0], s.tryAddress)
	}
	if inEnvironment == "" {
		s.connection.APIURL = s.target.Address.String()
	}
	return err
}

// checkLock calls SiYuan as an agent could: with no token at all.
func (s *setup) checkLock() error {
	const danger = "SiYuan has no lock-screen password, so any program on this machine can read every note without a token, and go around the gateway"
	for {
		switch err := s.check("", (*upstream.Client).CheckToken); {
		case upstream.Failed(err, upstream.TokenRejected):
			s.say("It has a lock-screen password.")
			return nil
		case err != nil:
			return err
		case s.AllowUnlocked:
			s.note(danger)
			return nil
		case s.dialog == nil:
			return errors.New(danger + "; set one in " + whereIsPassword + ", or accept that with --allow-unlocked")
		}
		s.say("%s. Set one in %s.", danger, whereIsPassword)
		if answer, err := s.dialog.choose("Check again, or go on without one?", "again", "without"); answer == "without" || err != nil {
			return err
		}
	}
}

func (s *setup) takeKernelToken() error {
	accepted := func(token string) error {
		err := s.check(token, (*upstream.Client).CheckToken)
		if s.target.Token = token; upstream.Failed(err, upstream.TokenRejected) {
			return fmt.Errorf("SiYuan rejects that API token; copy it from %s", whereIsToken)
		}
		return err
	}
	if token := overrides().KernelToken; token != "" {
		if s.TokenStdin {
			return errors.New("SIYUAN_TOKEN is set, and would win over the token from --token-stdin; unset it")
		}
		s.note("SIYUAN_TOKEN is used but not saved, so the gateway needs it too; keep it out of your agents' environment")
		if err := accepted(token); err != nil {
			return fmt.Errorf("SIYUAN_TOKEN: %w", err)
		}
		return nil
	}
	if s.TokenStdin {
		line, _ := bufio.NewReader(io.LimitReader(s.stdin, 4096)).ReadString('\n')
		if s.connection.Token = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")); s.connection.Token == "" {
			return errors.New("--token-stdin found no token on standard input")
		}
		return accepted(s.connection.Token)
	}
	if s.config.Token != "" && accepted(s.config.Token) == nil {
		s.say("It accepts the API token in the config.")
		return nil
	}
	if s.dialog == nil {
		return fmt.Errorf("the config has no API token that SiYuan accepts; pipe the one from %s into `gatewayd setup --token-stdin`", whereIsToken)
	}
	for {
		token, err := s.dialog.askSecret("Paste SiYuan's API token (" + whereIsToken + "); it is not shown: ")
		if err != nil {
			return err
		}
		if s.connection.Token = token; token == "" {
			continue
		}
		if err = accepted(token); err == nil {
			return nil
		}
		s.say("  %s", err)
	}
}
