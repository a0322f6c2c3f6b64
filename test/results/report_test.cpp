// The CSV, JSON and HTML reports, and how their files are written.
#include "report/report.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <limits>
#include <nlohmann/json.hpp>

#include "host/failure.hpp"
#include "report/text.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace wavetile::test {
namespace {

using profiler::ProblemReport;
using profiler::Report;
using testing::HasSubstr;
using testing::Not;
using Outcome = profiler::Measurement::Outcome;

Report small_report() {
    const ProblemReport solved{.problem = "gemm 1, 2",
                               .source = "log:7",
                               .count = 3,
                               .type = "f16",
                               .flops = 4e9,
                               .bytes = 1e7,
                               .measurements = {{"wide", Outcome::refused, "K is \"odd\""},
                                                {"narrow", Outcome::verified, "", 2, 64}},
                               .best = 1,
                               .instantiation = "Gemm<f16>"};
    return {.device = "gpu",
            .peak_bytes_per_second = 1e12,
            .peak_flops_per_second = {{"f16", 1e14}},
            .problems = {solved, {.problem = "unsolved"}},
            .errors = {"log:9: no K"}};
}

Report report_saying(const std::string& text) {
    const ProblemReport problem{.problem = text,
                                .source = text,
                                .type = text,
                                .flops = 1,
                                .bytes = 1,
                                .measurements = {{text, Outcome::wrong, text, 1}},
                                .best = 0,
                                .instantiation = text};
    return {.device = text,
            .command = text,
            .peak_flops_per_second = {{text, 1}},
            .problems = {problem},
            .errors = {text}};
}

std::string failure_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const profiler::Failure& failure) {
        return failure.what();
    }
    return "";
}

class Reports : public ScratchTest {
protected:
    std::string written(decltype(profiler::write_csv)& write, const Report& report) {
        write(report, path);
        return read_text(path);
    }
    std::string csv(const Report& report) { return written(profiler::write_csv, report); }
    std::string html(const Report& report) { return written(profiler::write_html, report); }
    nlohmann::ordered_json json(const Report& report) {
        return nlohmann::ordered_json::parse(written(profiler::write_json, report));
    }
    std::ptrdiff_t count_files() const {
        return std::distance(std::filesystem::directory_iterator(directory), {});
    }
};

TEST_F(Reports, CsvHasARowForEachSolution) {
    EXPECT_EQ(csv(small_report()),
              "device,emulated,problem,source,count,type,flops,bytes,solution,outcome,best,origin,"
              "milliseconds,teraflops_per_second,gigabytes_per_second,workspace_bytes,reason,"
              R"(instantiation
gpu,false,"gemm 1, 2",log:7,3,f16,4e+09,1e+07,wide,refused,false,,,,,0,"K is ""odd""",
gpu,false,"gemm 1, 2",log:7,3,f16,4e+09,1e+07,narrow,verified,true,measured,2,2,5,64,,Gemm<f16>
gpu,false,unsolved,,1,,0,0,,,,,,,,,,
gpu,false,,,,,,,,bad_input,,,,,,,log:9: no K,
)");
}

TEST_F(Reports, CsvHoldsNoFormula) {
    for (const std::string start : {"", " ", "\t", "a;", "a;\"", "a\n"}) {
        for (const std::string sign : {"=", "+", "-", "@"}) {
            const std::string text = csv(report_saying(start + sign + "SUM"));
            EXPECT_EQ(count_of(text, "SUM"), 9);
            EXPECT_EQ(count_of(text, '\'' + sign + "SUM"), 9);
        }
    }
    EXPECT_THAT(csv(report_saying("conv -n 1")), HasSubstr(",conv -n 1,"));
}

TEST_F(Reports, JsonHoldsTheFigures) {
    const auto report = json(small_report());
    EXPECT_EQ(report["total_milliseconds"].dump(), "6.0");
    EXPECT_EQ(report["errors"].dump(), R"(["log:9: no K"])");
    EXPECT_EQ(report["problems"][0]["best"].dump(),
              R"({"solution":"narrow","outcome":"verified","reason":"","milliseconds":2.0,)"
              R"("teraflops_per_second":2.0,"gigabytes_per_second":5.0,"workspace_bytes":64,)"
              R"("origin":"measured","instantiation":"Gemm<f16>"})");
    EXPECT_TRUE(report["problems"][0]["solutions"][0]["milliseconds"].is_null());
    EXPECT_TRUE(report["problems"][1]["best"].is_null());
    EXPECT_EQ(json(report_saying("\"\\\x1B\xFF é"))["device"].get<std::string>(),
              "\"\\\x1B\uFFFD é");
}

TEST_F(Reports, HtmlShowsTheTotalAndTheRoofs) {
    Report report = small_report();
    const std::string page = html(report);
    for (const char* part : {"<dd>6.00 ms", "<dd>1 of 2", "log:9: no K", "Gemm&lt;f16&gt;"}) {
        EXPECT_THAT(page, HasSubstr(part));
    }
    // 400 flop/byte in 10 to 1,000 across, and 2 TFlop/s in 1 to 1,000 up.
    EXPECT_THAT(page, HasSubstr(R"(cx="879.4" cy="379.1")"));
    EXPECT_THAT(page, HasSubstr(R"(roof memory" d="M72.0 284.0L576.0 148.0")"));
    EXPECT_THAT(page, HasSubstr(R"(roof series0" d="M576.0 148.0L1080.0 148.0")"));
    for (const char* part : {"http:", "https:", "src=", "url(", "<link", "<script", "emulated"}) {
        EXPECT_THAT(page, Not(HasSubstr(part)));
    }
    report.peak_bytes_per_second.reset();
    report.peak_flops_per_second.clear();
    EXPECT_EQ(count_of(html(report), "class=\"roof"), 0);
}

TEST_F(Reports, HtmlTakesAnyNumberOfProblems) {
    for (const int count : {0, 1, 500}) {
        Report report = small_report();
        report.problems.assign(count, small_report().problems[0]);
        const std::string page = html(report);
        EXPECT_EQ(count_of(page, "<circle"), count);
        EXPECT_EQ(count_of(page, "<tbody id="), count);
    }
}

TEST_F(Reports, HtmlKeepsTextAsText) {
    const std::string page = html(report_saying("</title><b a=\"'&{}>\xFF"));
    EXPECT_EQ(count_of(page, "&lt;/title&gt;&lt;b a=&quot;&#39;&amp;{}&gt;\uFFFD"), 13);
    EXPECT_EQ(count_of(page, "b a="), 13);
}

TEST_F(Reports, EmulatedTimesAreLabelled) {
    Report report = small_report();
    report.is_emulated = true;
    EXPECT_THAT(csv(report), HasSubstr("\ngpu,true,"));
    EXPECT_EQ(json(report)["emulated"].dump(), "true");
    EXPECT_THAT(html(report), HasSubstr("<th>ms (emulated)"));
}

TEST_F(Reports, OddNumbersAreLeftOut) {
    using Limits = std::numeric_limits<double>;
    for (const double odd : {Limits::quiet_NaN(), Limits::infinity(), -1.0, 0.0, Limits::max(),
                             Limits::denorm_min()}) {
        Report report = small_report();
        report.problems.assign(4, small_report().problems[0]);
        report.problems[0].flops = odd;
        report.problems[1].bytes = odd;
        report.problems[2].measurements[1].milliseconds = odd;
        report.problems[3].best = 99;
        report.peak_bytes_per_second = report.peak_flops_per_second["f16"] = odd;
        const std::string all = csv(report) + html(report) + json(report).dump();
        EXPECT_EQ(count_of(all, "nan") + count_of(all, "inf"), 0) << odd;
    }
}

TEST(ReportText, ReplacesWhatCannotBeShown) {
    EXPECT_EQ(profiler::printable_text("a\tb\né€😀"), "a\tb\né€😀");
    const std::string override_direction{'\xE2', '\x80', '\xAE'};
    for (const std::string& bytes : std::vector<std::string>{
             std::string(1, '\0'), "\r", "\x1B", "\x7F", "\xC2\x9B", "\x80", "\xC1\xA1", "\xE2\x82",
             "\xED\xA0\x80", "\xF4\x90\x80\x80", override_direction}) {
        const std::string text = profiler::printable_text(bytes);
        EXPECT_FALSE(text.empty());
        EXPECT_EQ(count_of(text, "\uFFFD") * 3, std::ssize(text));
    }
}

TEST_F(Reports, FailureLeavesTheOldFile) {
    write_text(path, "old");
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    const std::string failure = failure_of([&] {
        const FileSizeLimit limit(100);
        profiler::write_html(small_report(), path);
    });
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(failure, "cannot write " + path.string() + ": File too large");
    EXPECT_EQ(read_text(path), "old");
    EXPECT_EQ(count_files(), 1);
    EXPECT_EQ(failure_of([] { profiler::write_csv({}, "/dev/full"); }),
              "cannot write /dev/full: No space left on device");
}

TEST_F(Reports, CheckWritableChangesNothing) {
    profiler::check_writable(path);
    EXPECT_EQ(count_files(), 0);
    write_text(path, "old");
    profiler::check_writable(path);
    EXPECT_EQ(read_text(path), "old");
    for (const auto& bad : {directory, directory / "missing" / "file", path / "file"}) {
        EXPECT_THAT(failure_of([&] { profiler::check_writable(bad); }), HasSubstr(bad.string()));
    }
    EXPECT_THAT(failure_of([] { profiler::check_writable(""); }), HasSubstr("empty"));
}

TEST_F(Reports, LinksAndPermissionsStay) {
    const auto link = directory / "link";
    std::filesystem::create_symlink("file", link);
    profiler::write_json({}, link);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    profiler::write_csv({}, link);
    EXPECT_TRUE(std::filesystem::is_symlink(link));
    EXPECT_TRUE(read_text(path).starts_with("device,"));
    EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms::owner_all);
}

TEST_F(Reports, PipesAndStandardOutputWork) {
    const std::string expected = csv(small_report());
    const auto pipe = directory / "pipe";
    ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
    profiler::check_writable(pipe);
    const int reader = ::open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
    profiler::write_csv(small_report(), pipe);
    EXPECT_EQ(read_to_end(reader), expected);

    EXPECT_TRUE(succeeds(start_child([&] {
        ::dup2(::creat(path.c_str(), 0600), STDOUT_FILENO);
        std::fputs("before ", stdout);
        profiler::check_writable("/dev/stdout");
        profiler::write_csv(small_report(), "/dev/stdout");
        std::fputs("after", stdout);
    })));
    EXPECT_EQ(read_text(path), "before " + expected + "after");
}

}  // namespace
}  // namespace wavetile::test
