package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"gatewayd/audit"
	"gatewayd/audit/policy"
	"gatewayd/server/snippets"
)

func (e examination) config() Finding {
	if e.ConfigErr != nil {
		return Finding{Level: Failure, Detail: e.ConfigErr.Error(),
			Summary: e.say("The config cannot be used.", "配置无法使用。"),
			Fix: e.say("Mend what the message names. Until then a running gateway keeps its last good rules, and a stopped one does not start.",
				"按提示修正。在此之前，运行中的网关沿用上一份有效规则，已停止的网关无法启动。")}
	}
	path, err := filepath.EvalSymlinks(e.ConfigPath)
	if errors.Is(err, fs.ErrNotExist) {
		return Finding{Level: Warning,
			Summary: e.say("There is no config at %s yet, so every notebook has R.", "%s 还不存在，所有笔记本默认可读（R）。", e.ConfigPath),
			Fix: e.say("Run `gatewayd setup`, which asks what to hide.",
				"运行 `gatewayd setup`，它会询问要隐藏哪些内容。")}
	}
	if err == nil {
		err = checkReplaceable(path)
	}
	if err != nil {
		return Finding{Level: Warning, Detail: err.Error(),
			Summary: e.say("The config is valid, but new notebooks and permissions cannot be saved to it.", "配置有效，但新的笔记本和权限无法保存进去。"),
			Fix:     e.say("Let the gateway's user write %s and its folder.", "让运行网关的用户可以写入 %s 及其所在文件夹。", path)}
	}
	return Finding{Level: OK, Summary: e.say("The config at %s is valid.", "配置 %s 有效。", e.ConfigPath)}
}

func (e examination) slips() Finding {
	if len(e.Notices) == 0 {
		return Finding{Level: OK, Summary: e.say("No slip in the config has been held back.", "没有被拦下的配置失误。")}
	}
	var slips []string
	for _, notice := range e.Notices {
		var format [2]string
		switch notice.Kind {
		case policy.OlderFile:
			format = [2]string{"%q (%s) stays %s: a save that was based on an older config would have widened it.", "%q（%s）保持 %s：一次基于旧版配置的保存差点放宽了它。"}
		case policy.EntryLost:
			format = [2]string{"%q (%s) stays %s: its entry was deleted, commented out or given another id.", "%q（%s）保持 %s：它的条目被删除、注释掉或改错了 id。"}
		case policy.MistypedID:
			format = [2]string{"%q (%s) is %s: an entry whose id is one character off seems meant for it.", "%q（%s）设为 %s：有一个条目的 id 与它只差一个字符。"}
		}
		rule := notice.Rule
		slips = append(slips, e.say(format[0], format[1], rule.Name, rule.ID, audit.DescribeLetters(rule.Permissions, rule.Ask, rule.NamedOnly)))
	}
	return Finding{Level: Warning, Summary: strings.Join(slips, " "),
		Fix: e.say("Reload the config in your editor. `gatewayd grant` sets such a rule, or with --remove deletes it; either ends this notice.",
			"请在编辑器中重新载入配置。用 `gatewayd grant` 设置该规则，或加 --remove 删除它，这条提示就会消失。")}
}

// checkReplaceable tries what a save needs: a new file beside the old one.
func checkReplaceable(path string) error {
	if info, err := os.Stat(path); err != nil {
		return err
	} else if info.Mode()&0o200 == 0 {
		return policy.ErrReadOnly
	}
	trial, err := os.CreateTemp(filepath.Dir(path), ".gatewayd-doctor-*")
	if err != nil {
		return err
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

func (e examination) tokens() Finding {
	if e.TokensErr != nil {
		return Finding{Level: Failure, Detail: e.TokensErr.Error(),
			Summary: e.say("The gateway's own tokens cannot be used as they stand.", "网关自己的令牌目前无法使用。"),
			Fix:     e.say("Mend the file or variable that the message names.", "修正提示中提到的文件或环境变量。")}
	}
	return Finding{Level: OK, Summary: e.say("The gateway's own tokens are in order.", "网关自己的令牌正常。")}
}

func (e examination) fileModes() Finding {
	if runtime.GOOS == "windows" {
		return Finding{Level: Skipped, Summary: e.say("File modes are not checked on Windows.", "Windows 上不检查文件权限。")}
	}
	paths := []string{e.ConfigPath, e.StateDir}
	// A folder that cannot be listed has already failed the check of the tokens.
	entries, _ := os.ReadDir(e.StateDir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(e.StateDir, entry.Name()))
	}
	var open, modes []string
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o077 != 0 {
			open, modes = append(open, snippets.ShellWord(path)), append(modes, fmt.Sprintf("%s: %04o", path, info.Mode().Perm()))
		}
	}
	if len(open) > 0 {
		return Finding{Level: Warning, Detail: strings.Join(modes, ", "),
			Summary: e.say("Some of the gateway's files have modes that admit other users of this machine.", "网关的部分文件对本机其他用户开放了权限。"),
			Fix:     e.say("Run `chmod go-rwx %s`.", "运行 `chmod go-rwx %s`。", strings.Join(open, " "))}
	}
	return Finding{Level: OK, Summary: e.say("The config and the state folder are private.", "配置和状态文件夹仅本人可访问。")}
}
