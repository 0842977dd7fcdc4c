// Each text stands in both languages where it is used, so that neither can go missing.

/** @type {"en" | "zh"} */
export let language = (localStorage.getItem("language") ?? navigator.language).startsWith("zh") ? "zh" : "en";

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem("language", language);
}

/** @param {string} english @param {string} chinese */
export function say(english, chinese) {
  return language === "zh" ? chinese : english;
}

/** @param {number} value */
export function formatNumber(value) {
  return value.toLocaleString(language);
}

/** Always names the day, so that it stays true in a tab left open overnight. @param {string} moment @param {boolean} [withSeconds] */
export function formatTime(moment, withSeconds = false) {
  const date = new Date(moment);
  return date.toLocaleString(language, {
    ...(date.getFullYear() !== new Date().getFullYear() && { year: "numeric" }),
    ...(withSeconds && { second: "2-digit" }),
    month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23",
  });
}
