#include "support/browser.hpp"

#include "core/error.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"

namespace genrekit::test {

std::string run_in_browser(const Path& page, std::string_view script) {
  std::string html = read_contents(page);
  html.insert(html.find("<body>"),
              R"(<script>onerror = (message) => { window.failure ??= message; };</script>)");
  html.insert(html.rfind("</body>"), std::format(R"(<script type="module">
    let result;
    try {{ result = await (async () => {{ {} }})(); }} catch (error) {{ window.failure ??= error; }}
    const text = window.failure ? `error: ${{window.failure}}` : result;
    document.documentElement.innerHTML = `<xmp>${{text}}</xmp>`;
  </script>)",
                                                 script));
  const TemporaryDirectory scratch;
  const ProcessResult outcome = run_process(
      {"timeout", "120", "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
       "--disable-background-networking", "--disable-component-update",
       "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + (scratch / "profile").string(),
       "--virtual-time-budget=5000", "--dump-dom", "file://" + scratch.write("page.html", html).string()});
  const std::size_t start = outcome.out.find("<body><xmp>");
  if (start == std::string::npos) throw Error("the page did not finish: {}", outcome.err);
  const std::size_t first = start + std::string_view("<body><xmp>").size();
  return outcome.out.substr(first, outcome.out.rfind("</xmp>") - first);
}

}  // namespace genrekit::test
