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

/** Leaves out the date of a moment today, and the year of one this year. @param {string} moment @param {boolean} [withSeconds] */
export function formatTime(moment, withSeconds = false) {
  const date = new Date(moment);
  const now = new Date();
  return date.toLocaleString(language, {
    ...(date.getFullYear() !== now.getFullYear() && { year: "numeric" }),
    ...(date.toDateString() !== now.toDateString() && { month: "short", day: "numeric" }),
    ...(withSeconds && { second: "2-digit" }),
    hour: "2-digit", minute: "2-digit", hourCycle: "h23",
  });
}
