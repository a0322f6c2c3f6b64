// How the HTML report looks, in light and in dark.
#pragma once

namespace wavetile::profiler {

inline constexpr const char* report_style_sheet = R"css(
:root {
  color-scheme: light dark;
  --page: #ffffff; --panel: #f4f6f9; --rule: #d9dee6; --ink: #1b2330; --faint: #5a6678;
  --good: #17753a; --bad: #bb2525; --notice: #8a5a00; --accent: #1f66c9; --bar: #cfe0f8;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151c; --panel: #1a202a; --rule: #303947; --ink: #e3e8ef; --faint: #9aa6b6;
    --good: #5fd08a; --bad: #ff8a80; --notice: #f0c060; --accent: #6faaff; --bar: #24436e;
  }
}
body {
  max-width: 76rem; margin: 0 auto; padding: 1.5rem;
  background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif;
}
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { margin: 2rem 0 .6rem; font-size: 1.15rem; }
code, pre { font: 13px/1.45 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
pre { margin: .5rem 0; padding: .6rem .8rem; border-radius: 6px; background: var(--panel); }
small, dt, th, summary, figcaption, .refused, .dropped { color: var(--faint); }
.verified { color: var(--good); }
.unverified { color: var(--notice); }
.wrong, .failed { color: var(--bad); font-weight: 600; }
.notice { padding: .6rem .8rem; border-left: 4px solid var(--notice); background: var(--panel); }
.scroll { overflow-x: auto; }

dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: .75rem; }
dl div { padding: .7rem 1rem; border: 1px solid var(--rule); border-radius: 8px; }
dt { font-size: .85rem; }
dd { margin: 0; font-size: 1.5rem; font-weight: 600; }

figure { display: grid; gap: .6rem; margin: 0; }
figcaption { display: flex; flex-wrap: wrap; gap: .2rem 1.5rem; font-size: .85rem; }
figcaption i { font-style: normal; }
svg { display: block; min-width: 44rem; }
svg text { fill: var(--faint); font-size: 13px; }
.grid { stroke: var(--rule); }
.roof { stroke: currentColor; stroke-width: 2; }
circle { fill: currentColor; fill-opacity: .55; stroke: currentColor; }
circle:hover { fill-opacity: 1; stroke: var(--ink); stroke-width: 2; }
.shared { stroke-dasharray: 9 9; }
.memory { color: var(--faint); }
.series0 { color: #3584e4; } .series1 { color: #e0730d; } .series2 { color: #22a06b; }
.series3 { color: #c45bc9; } .series4 { color: #a89a12; } .series5 { color: #e5484d; }
.series6 { color: #17a2b8; } .series7 { color: #9c7a5b; }

table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem .6rem; text-align: right; vertical-align: baseline; white-space: nowrap; }
th { font-size: .85rem; }
td > code { display: block; min-width: 16rem; }
.text { text-align: left; }
.problems > tbody { border-top: 1px solid var(--rule); }
.problems > tbody:target { outline: 2px solid var(--accent); outline-offset: -2px; }
.problems > tbody > tr + tr > td { padding-top: 0; white-space: normal; }
.share {
  min-width: 4rem; background: linear-gradient(to left, var(--bar) var(--share), transparent 0)
    right top / 100% 1.45em no-repeat content-box;
}
summary { cursor: pointer; font-size: .85rem; overflow-wrap: anywhere; }
details table { margin-bottom: .5rem; font-size: .85rem; }
details tr + tr { border-top: 1px solid var(--panel); }
details small { font-size: inherit; white-space: pre-wrap; overflow-wrap: anywhere; }
.best { background: var(--panel); font-weight: 600; }
)css";

}  // namespace wavetile::profiler
