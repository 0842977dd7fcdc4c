package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

var errStopped = errors.New("stopped; nothing was saved")

// dialog asks the owner questions on a terminal. They go to standard error, so that the result can be piped.
type dialog struct {
	invocation
	terminal int
	lines    *bufio.Reader
}

// openDialog gives nil when standard input is not a terminal.
func (in invocation) openDialog() *dialog {
	file, isFile := in.stdin.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return &dialog{in, int(file.Fd()), bufio.NewReader(file)}
}

// say writes one line, in which other people's text is safe.
func (in invocation) say(format string, values ...any) {
	fmt.Fprintln(in.stderr, plain(fmt.Sprintf(format, values...)))
}

// read gives up when the process is interrupted. A read of a terminal cannot be cancelled, so it ends with the process.
func (d *dialog) read(prompt string, line func() (string, error)) (string, error) {
	fmt.Fprint(d.stderr, plain(prompt))
	answers := make(chan string, 1)
	go func() {
		if answer, err := line(); err == nil {
			answers <- answer
		}
		close(answers)
	}()
	select {
	case answer, given := <-answers:
		if given {
			return strings.TrimSpace(answer), nil
		}
	case <-d.Done():
	}
	fmt.Fprintln(d.stderr)
	return "", errStopped
}

// ask repeats a question until accept takes the answer. Enter alone stands for suggested.
func (d *dialog) ask(question, suggested string, accept func(answer string) error) error {
	for {
		answer, err := d.read(fmt.Sprintf("%s [%s] ", question, suggested), func() (string, error) { return d.lines.ReadString('\n') })
		if err != nil {
			return err
		}
		if err = accept(cmp.Or(answer, suggested)); err == nil {
			return nil
		}
		d.say("  %s", err)
	}
}

// choose takes one of choices, or a start that only one has. The first is suggested.
func (d *dialog) choose(question string, choices ...string) (chosen string, _ error) {
	err := d.ask(fmt.Sprintf("%s (%s)", question, strings.Join(choices, ", ")), choices[0], func(answer string) error {
		matches := 0
		for _, choice := range choices {
			if strings.HasPrefix(choice, strings.ToLower(answer)) {
				chosen, matches = choice, matches+1
			}
		}
		if matches != 1 {
			return errors.New("answer with one of " + strings.Join(choices, ", "))
		}
		return nil
	})
	return chosen, err
}

// askSecret shows nothing of what is typed.
func (d *dialog) askSecret(prompt string) (string, error) {
	state, err := term.GetState(d.terminal)
	if err != nil {
		return "", err
	}
	// ReadPassword restores the echo only when it returns, which it does not after Ctrl-C.
	defer term.Restore(d.terminal, state)
	return d.read(prompt, func() (string, error) {
		secret, err := term.ReadPassword(d.terminal)
		fmt.Fprintln(d.stderr)
		return string(secret), err
	})
}
