package console_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"gatewayd/server/problem"
	"gatewayd/server/servertest"
)

// hostile would make an element, run a script or reverse a line if it were ever taken for more than text.
const hostile = `<img src=x onerror=alert(1)></bdi><script>alert(2)</script>"'&amp;`

// browser is a tab of a headless Chromium. Any exception or breach of the page's policy fails its test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// chromium is started once, when a test first needs it.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func TestMain(m *testing.M) {
	if m.Run(); chromium.stop != nil {
		chromium.stop()
	}
}

func startChromium() {
	var path string
	// Chrome comes first: Ubuntu allows its sandbox, and not that of a Chromium from elsewhere, as on GitHub's runners.
	for _, name := range []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser"} {
		if path, chromium.err = exec.LookPath(name); chromium.err == nil {
			break
		}
	}
	if chromium.err != nil {
		return
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.StartTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("accept-lang", "en-US"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	chromium.ctx, _ = chromedp.NewContext(ctx)
	chromium.stop, chromium.err = stop, chromedp.Do(chromium.ctx)
}

// openBrowser gives a tab. Its storage is the test's own, since each gateway has another port.
func openBrowser(t *testing.T) *browser {
	if chromium.once.Do(startChromium); errors.Is(chromium.err, exec.ErrNotFound) && os.Getenv("CI") != "true" {
		t.Skip("neither Chrome nor Chromium is on PATH")
	}
	must(t, chromium.err)
	ctx, closeTab := chromedp.NewContext(chromium.ctx)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		watching.Wait()
	})
	must(t, chromedp.Do(ctx))
	// Tabs run side by side, and each must act as the one in front.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	must(t, err)
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(1200, 900)))
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			// The browser logs each refused request, and tests cause those on purpose.
			if err == nil && message.Source != "network" && (message.IsException() || message.Type == chromedp.ConsoleError) {
				t.Errorf("the page reported %s", message)
			}
		}
	})
	return &browser{t, ctx}
}

// signIn opens a new tab on a view, by way of a sign-in link.
func signIn(t *testing.T, g *servertest.Gateway, view string) *browser {
	b := openBrowser(t)
	b.do(chromedp.Navigate(g.URL + "/#code=" + passFrom(g.Admin(), "/admin/v1/sign-in-codes").Token))
	b.click(`nav a[href="#` + view + `"]`)
	b.waitFor(`document.querySelector("nav a[aria-current]").hash === %s && !document.querySelector(".loading")`, "#"+view)
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

// evaluate puts each value into the script as a literal.
func evaluate[Result any](b *browser, script string, values ...any) Result {
	b.t.Helper()
	literals := make([]any, len(values))
	for i, value := range values {
		literals[i] = problem.JSON(value)
	}
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[Result](fmt.Sprintf(script, literals...), chromedp.EvalAwaitPromise))
	must(b.t, err)
	return result
}

func (b *browser) waitFor(condition string, values ...any) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !evaluate[bool](b, "Boolean("+condition+")", values...); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s %q\nThe page shows:\n%s", condition, values, b.text("body"))
		}
	}
}

func (b *browser) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, `document.querySelector(%s)?.innerText ?? ""`, selector)
}

func (b *browser) see(selector string, texts ...string) {
	b.t.Helper()
	b.waitFor(`[...document.querySelectorAll(%s)].some(found => %s.every(text => found.innerText.includes(text)))`, selector, texts)
}

func (b *browser) count(selector string, wanted int) {
	b.t.Helper()
	b.waitFor(`document.querySelectorAll(%s).length === %s`, selector, wanted)
}

// focus waits for a control, and proves that the keyboard can reach it.
func (b *browser) focus(selector string) {
	b.t.Helper()
	b.waitFor(`(control => (control?.focus(), control === document.activeElement && control.tabIndex >= 0))(document.querySelector(%s))`, selector)
}

// click works a control by keyboard.
func (b *browser) click(selector string) {
	b.t.Helper()
	b.focus(selector)
	if strings.Contains(selector, "checkbox") {
		b.do(chromedp.KeyEvent(" "))
	} else {
		b.do(chromedp.KeyEvent("\r"))
	}
}

// enter replaces a box's text and presses Enter.
func (b *browser) enter(selector, text string) {
	b.t.Helper()
	b.focus(selector)
	evaluate[bool](b, `(document.activeElement.select(), true)`)
	b.do(chromedp.KeyEvent("\b" + text + "\r"))
}

func (b *browser) choose(name, value string) {
	b.t.Helper()
	b.waitFor(`(select => (select.value = %[2]s, select.value === %[2]s && select.dispatchEvent(new Event("change", {bubbles: true}))))(document.getElementsByName(%[1]s)[0])`, name, value)
}

// centre gives the middle of a control in the window.
func (b *browser) centre(selector string) [2]float64 {
	b.t.Helper()
	b.count(selector, 1)
	return evaluate[[2]float64](b, `(box => [box.x + box.width / 2, box.y + box.height / 2])(document.querySelector(%s).getBoundingClientRect())`, selector)
}

// press clicks with the mouse. Count is 2 for the second click of a double click.
func (b *browser) press(at [2]float64, count int) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(count)))
}

// stopPolling hides the tab, so that the page learns of nothing by itself.
func (b *browser) stopPolling() {
	evaluate[bool](b, `Reflect.defineProperty(document, "hidden", {value: true})`)
}

// fault is what goes wrong between the page and the gateway.
type fault string

const (
	noFault fault = ""
	// lostReply and lostRequest befall only the requests that change something.
	lostReply   fault = "reply"
	lostRequest fault = "request"
	// lostForGood loses such a reply, and then every request.
	lostForGood fault = "all"
)

func (b *browser) inject(wanted fault) {
	evaluate[bool](b, `(fault => {
		window.realFetch ??= fetch;
		let down = false;
		window.fetch = async (address, options) => {
			const hit = fault !== "" && (options?.method ?? "GET") !== "GET";
			const reply = !down && !(hit && fault === "request") && await realFetch(address, options);
			down ||= hit && fault === "all";
			if (hit || !reply) throw new TypeError("lost");
			return reply;
		};
		return true;
	})(%s)`, wanted)
}

// wantOnlyText checks that hostile text made no element, and that a narrow window needs no sideways scrolling.
func (b *browser) wantOnlyText() {
	b.t.Helper()
	b.count(":is(main, dialog) :is(img, script)", 0)
	b.do(chromedp.EmulateViewport(360, 740))
	b.waitFor(`innerWidth === 360 && [document.documentElement, ...document.querySelectorAll("dialog, .card")].every(box => box.scrollWidth <= box.clientWidth)`)
	b.do(chromedp.EmulateViewport(1200, 900))
}

// key selects a control by its data-key.
func key(words ...string) string { return `[data-key="` + strings.Join(words, " ") + `"]` }
