// The tuning results file: its format, and what survives crashes, damage and other writers.
#include "wavetile/tune/results_file.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <limits>
#include <thread>

#include "support/scratch.hpp"

namespace wavetile::test {
namespace {

using testing::HasSubstr;
using tune::Entry;
using tune::ResultsFile;
using Entries = std::vector<Entry>;

Entry entry_for(int number, const std::string& solution = "tile") {
    return {.device = "gpu",
            .problem = "problem " + std::to_string(number),
            .solution = solution,
            .milliseconds = 0.5,
            .version = "0.1.0"};
}

std::string line_for(int number, const std::string& solution = "tile") {
    return R"({"wavetile_tuning":1,"device":"gpu","problem":"problem )" + std::to_string(number) +
           R"(","solution":")" + solution +
           R"(","milliseconds":0.5,"complete":true,"version":"0.1.0"})" + '\n';
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string utf16_bytes(const std::u16string& text, bool is_big_endian) {
    std::string bytes;
    for (const char16_t unit : text) {
        bytes += static_cast<char>(is_big_endian ? unit >> 8 : unit);
        bytes += static_cast<char>(is_big_endian ? unit : unit >> 8);
    }
    return bytes;
}

std::u16string widened(const std::string& ascii) { return {ascii.begin(), ascii.end()}; }

class Results : public ScratchTest {
protected:
    Results() {
        set_warning_handler([this](const std::string& warning) { warnings.push_back(warning); });
    }
    ~Results() override { set_warning_handler({}); }

    /// Saving adds an entry, and leaves every earlier byte as it was.
    void expect_only_appends() {
        const std::string before = read_text(path);
        Entries expected = ResultsFile(path).entries();
        expected.push_back(entry_for(9));
        EXPECT_EQ(ResultsFile(path).save(entry_for(9)).message(), "ok");
        EXPECT_TRUE(read_text(path).starts_with(before));
        EXPECT_EQ(ResultsFile(path).entries(), expected);
    }

    std::vector<std::string> warnings;
};

TEST_F(Results, ReadsFormatOne) {
    ResultsFile file(RESULTS_SAMPLE);
    const Entries expected{
        {"emulated gfx908", "café \"😀\"", "staged_64x64", 1.5e-5, false, "0.1.0"},
        {"gfx942", "é😀", "pinned", 2, true, ""},
        {"sm_90a/132/NVIDIA H100 80GB HBM3", "gemm f16 64x64x64", "async_128x128", 0.25, true,
         "0.1.0"}};
    EXPECT_EQ(file.entries(), expected);
    EXPECT_TRUE(warnings.empty());
}

TEST_F(Results, WritesFormatOneAndMakesItsDirectories) {
    path = directory / "new" / "cache" / "tuning.jsonl";
    ResultsFile file(path);
    EXPECT_FALSE(file.find("gpu", "problem 1"));
    EXPECT_TRUE(file.check());
    EXPECT_FALSE(std::filesystem::exists(directory / "new"));
    EXPECT_TRUE(file.save(entry_for(1)));
    EXPECT_EQ(read_text(path), line_for(1));
    EXPECT_FALSE(file.find("another gpu", "problem 1"));
    EXPECT_TRUE(warnings.empty());
}

TEST_F(Results, LaterSaveReplacesEvenIfSlower) {
    Entry slower = entry_for(1, "a\n\"b\" {\"wavetile_tuning\":1} é");
    slower.milliseconds = 1.0 / 0.3;
    ResultsFile file(path);
    EXPECT_TRUE(file.save(entry_for(1)));
    EXPECT_TRUE(file.save(slower));
    EXPECT_EQ(file.entries(), Entries{slower});
    EXPECT_EQ(ResultsFile(path).entries(), Entries{slower});
}

TEST_F(Results, MergePrefersCompleteThenFaster) {
    const auto timed = [](int number, double milliseconds, bool is_complete) {
        Entry entry = entry_for(number);
        entry.milliseconds = milliseconds;
        entry.is_complete = is_complete;
        return entry;
    };
    ResultsFile file(path);
    EXPECT_TRUE(file.merge({timed(1, 2, true), timed(2, 2, false), timed(3, 2, true)}));
    const Entries others{timed(1, 1, false), timed(2, 3, true), timed(3, 1, true),
                         timed(3, 1.5, true), timed(4, 1, false)};
    EXPECT_TRUE(ResultsFile(path).merge(others));
    EXPECT_EQ(file.entries(), (Entries{timed(1, 2, true), others[1], others[2], others[4]}));
    const std::string once = read_text(path);
    EXPECT_TRUE(file.merge(others));
    EXPECT_EQ(read_text(path), once);
}

TEST_F(Results, RefusesAnEntryThatCouldNotBeReadBack) {
    Entries entries{entry_for(1, ""), entry_for(1, "\xFF"), entry_for(1, std::string(70000, 'x'))};
    for (const double time : {-1.0, std::numeric_limits<double>::quiet_NaN()}) {
        entries.push_back(entry_for(1));
        entries.back().milliseconds = time;
    }
    for (const Entry& entry : entries) {
        EXPECT_EQ(ResultsFile(path).save(entry).code(), StatusCode::invalid_argument);
    }
    EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(Results, FollowsChangesToTheFile) {
    ResultsFile file(path);
    for (const char* solution : {"aaaa", "bbbb", "longer", "cccc"}) {
        write_text(path, line_for(1, solution));
        EXPECT_EQ(file.entries(), Entries{entry_for(1, solution)});
    }
    write_text(path, line_for(1, "cccc") + line_for(2) + "junk\n");
    EXPECT_EQ(file.entries().size(), 2U);
    EXPECT_EQ(file.skipped().at(0).number, 3);
    std::filesystem::remove(path);
    EXPECT_TRUE(file.entries().empty());
}

TEST_F(Results, ParsesALargeFileOnce) {
    constexpr int count = 20000;
    std::string text;
    for (int number = 0; number < count; ++number) text += line_for(number);
    write_text(path, text);
    ResultsFile file(path);
    const std::clock_t start = std::clock();
    ASSERT_TRUE(file.check());
    const std::clock_t parsed = std::clock();
    for (int number = count; number < count + 5; ++number) {
        ASSERT_TRUE(file.save(entry_for(number)));
    }
    for (int number = 0; number < count + 5; number += 11) {
        ASSERT_EQ(file.find("gpu", entry_for(number).problem), entry_for(number));
    }
    EXPECT_LT(std::clock() - parsed, 2 * (parsed - start));
}

TEST_F(Results, ReadsAndExtendsFilesAsEditorsSaveThem) {
    const std::string clean = line_for(1) + line_for(2);
    const std::string unfinished = clean.substr(0, clean.size() - 1);
    const std::string windows = replaced(clean, "\n", "\r\n");
    const std::string mark = "\xEF\xBB\xBF";
    for (const std::string& text :
         {windows, replaced(clean, "\n", "\r"), mark + clean, unfinished, windows + "\x1A",
          "\n# mine\n// too\n" + replaced(clean, "\n", " \n\t\n  "),
          replaced(clean, "{", mark + '{'), replaced(clean, "\n", ""),
          utf16_bytes(u"\uFEFF" + widened(windows), false),
          utf16_bytes(u"\uFEFF" + widened(unfinished), true), utf16_bytes(widened(clean), false),
          utf16_bytes(widened(clean), true)}) {
        SCOPED_TRACE(text);
        write_text(path, text);
        EXPECT_EQ(ResultsFile(path).entries(), (Entries{entry_for(1), entry_for(2)}));
        expect_only_appends();
        EXPECT_TRUE(warnings.empty());
    }
}

TEST_F(Results, DecodesAllOfUtf16) {
    std::u16string text = widened(line_for(1, "?") + line_for(2, "?"));
    text.replace(text.find(u'?'), 1, u"é€😀");
    text[text.find(u'?')] = 0xD800;
    write_text(path, utf16_bytes(text, false));
    EXPECT_EQ(ResultsFile(path).entries(), Entries{entry_for(1, "é€😀")});
    EXPECT_EQ(warnings.size(), 1U);
}

TEST_F(Results, SkipsABadLineAloneWithOneWarning) {
    const std::string good = line_for(5);
    const std::vector<std::array<std::string, 2>> cases{
        {replaced(good, ":1,", ":2,"), "later release"},
        {"{\"wavetile_tuning\":7,\"device\":{}}\n", "later release"},
        {replaced(good, ":1,", ":0,"), "no format version"},
        {good.substr(0, 50) + '\n', "cut short"},
        {line_for(5, "\xC3("), "UTF-8"},
        {replaced(good, "0.5", "1e999"), "not valid JSON"},
        {replaced(good, "0.5", "\"fast\""), "\"milliseconds\" must be a number"},
        {replaced(good, "\"tile\"", "3"), "\"solution\" must be a name"},
        {replaced(good, "true", "\"no\""), "\"complete\" must be true or false"},
        {replaced(good, "true", std::string(60000, '[')), "not valid JSON"},
        {line_for(5, std::string(70000, 'x')), "64 KiB"},
        {std::string(99, '\0') + '\n', "not a tuning result"},
        {"<<<<<<< HEAD\n", "not a tuning result"}};
    for (const auto& [line, reason] : cases) {
        SCOPED_TRACE(reason);
        write_text(path, line + line_for(1) + line_for(2));
        warnings.clear();
        ResultsFile file(path);
        EXPECT_EQ(file.entries(), (Entries{entry_for(1), entry_for(2)}));
        EXPECT_TRUE(file.save(entry_for(3)));
        EXPECT_EQ(file.entries().size(), 3U);
        EXPECT_THAT(file.skipped().at(0).reason, HasSubstr(reason));
        ASSERT_EQ(warnings.size(), 1U);
        EXPECT_THAT(warnings[0], HasSubstr(path.string() + ":1: "));
        expect_only_appends();
    }
}

TEST_F(Results, DoesNotFloodWithWarnings) {
    write_text(path, replaced(std::string(5000, '\n'), "\n", "x\n") + line_for(1));
    ResultsFile file(path);
    EXPECT_EQ(file.entries(), Entries{entry_for(1)});
    EXPECT_EQ(file.skipped().size(), 1000U);
    EXPECT_EQ(warnings.size(), 6U);
}

TEST_F(Results, WarningHandlerMayUseTheFile) {
    write_text(path, "junk\n" + line_for(1));
    ResultsFile file(path);
    std::size_t seen = 0;
    set_warning_handler([&](const std::string&) { seen = file.entries().size(); });
    EXPECT_TRUE(file.find("gpu", "problem 1"));
    EXPECT_EQ(seen, 1U);
}

TEST_F(Results, SurvivesAWriteThatStopsAtAnyByte) {
    const std::string text = line_for(1) + line_for(2);
    for (std::size_t size = 0; size <= text.size(); ++size) {
        SCOPED_TRACE(size);
        write_text(path, text.substr(0, size));
        const auto kept = text.begin() + size;
        EXPECT_EQ(std::ssize(ResultsFile(path).entries()), std::count(text.begin(), kept, '}'));
        expect_only_appends();
    }
    const std::string wide = utf16_bytes(widened(text), false);
    for (const std::string& torn : {wide.substr(0, wide.size() - 1),
                                    wide.substr(0, wide.size() - 9), std::string(120, '\0')}) {
        write_text(path, torn);
        expect_only_appends();
    }
}

TEST_F(Results, LeavesOtherFilesAlone) {
    for (const char* text : {"shopping list\n", "{\n  \"device\": \"gpu\"\n}\n", "\177ELF\2\1\1",
                             "Validator,PT_VERSION,2.11.0\n"}) {
        write_text(path, text);
        ResultsFile file(path);
        EXPECT_THAT(file.check().message(), HasSubstr("other kind of file"));
        EXPECT_THAT(file.save(entry_for(1)).message(), HasSubstr(path.string()));
        EXPECT_EQ(file.entries(), Entries{entry_for(1)});
        EXPECT_EQ(read_text(path), text);
    }
}

TEST_F(Results, KeepsInMemoryWhatItCannotWrite) {
    write_text(path, "");
    ASSERT_EQ(::mkfifo((directory / "pipe").c_str(), 0600), 0);
    for (const auto& unwritable :
         {path / "below a file", directory, directory / "pipe", std::filesystem::path()}) {
        SCOPED_TRACE(unwritable.string());
        warnings.clear();
        ResultsFile file(unwritable);
        EXPECT_EQ(file.save(entry_for(1)).code(), StatusCode::runtime_error);
        EXPECT_EQ(file.find("gpu", "problem 1"), entry_for(1));
        EXPECT_FALSE(file.find("gpu", "problem 2"));
        EXPECT_LE(warnings.size(), 1U);
    }
}

TEST_F(Results, CatchesUpOnceThereIsRoom) {
    ResultsFile file(path);
    EXPECT_TRUE(file.save(entry_for(1)));
    const Status status = [&] {
        const FileSizeLimit limit(line_for(1).size() + 10);
        return file.save(entry_for(2));
    }();
    EXPECT_THAT(status.message(), HasSubstr("too large"));
    EXPECT_EQ(file.entries().size(), 2U);
    EXPECT_EQ(read_text(path), line_for(1));
    EXPECT_TRUE(file.save(entry_for(3)));
    EXPECT_EQ(read_text(path), line_for(1) + line_for(2) + line_for(3));

    tune::detail::SharedFile full;
    ASSERT_FALSE(full.open_to_append("/dev/full"));
    EXPECT_EQ(full.append("x"), std::errc::no_space_on_device);
}

TEST_F(Results, NeitherReadsNorGrowsPastTheSizeLimit) {
    write_text(path, line_for(1));
    std::filesystem::resize_file(path, ResultsFile::largest_size - 10);
    ResultsFile file(path);
    EXPECT_THAT(file.save(entry_for(2)).message(), HasSubstr("would be larger than 64 MiB"));
    EXPECT_EQ(file.entries().size(), 2U);
    std::filesystem::resize_file(path, ResultsFile::largest_size + 1);
    EXPECT_THAT(file.check().message(), HasSubstr("is larger than 64 MiB"));
}

TEST_F(Results, KillLosesNothingThatWasSaved) {
    for (int round = 0; round < 12; ++round) {
        std::array<int, 2> pipe{};
        ASSERT_EQ(::pipe(pipe.data()), 0);
        const int first = round * 1000000;
        const pid_t child = start_child([&] {
            ResultsFile file(path);
            int number = first;
            while (file.save(entry_for(number)) && ::write(pipe[1], "+", 1) == 1) ++number;
        });
        ::close(pipe[1]);
        char mark = 0;
        EXPECT_EQ(::read(pipe[0], &mark, 1), 1);
        std::this_thread::sleep_for(std::chrono::microseconds(370 * round));
        ::kill(child, SIGKILL);
        EXPECT_FALSE(succeeds(child));
        const int saved = 1 + read_to_end(pipe[0]).size();
        ResultsFile file(path);
        for (int number = first; number < first + saved; ++number) {
            EXPECT_TRUE(file.find("gpu", entry_for(number).problem));
        }
    }
}

TEST_F(Results, EightProcessesWriteAtOnce) {
    path = directory / "new" / "tuning.jsonl";
    std::array<pid_t, 8> children{};
    for (int writer = 0; writer < 8; ++writer) {
        children[writer] = start_child([&] {
            ResultsFile file(path);
            for (int number = writer; number < 200; number += 8) {
                EXPECT_TRUE(file.save(entry_for(number, std::string(1000, 'x'))));
                EXPECT_TRUE(file.skipped().empty());
            }
        });
    }
    for (const pid_t child : children) EXPECT_TRUE(succeeds(child));
    EXPECT_EQ(ResultsFile(path).entries().size(), 200U);
    EXPECT_TRUE(warnings.empty());
}

TEST_F(Results, ThreadsShareOneObject) {
    ResultsFile file(path);
    std::array<std::thread, 4> threads;
    for (int writer = 0; writer < 4; ++writer) {
        threads[writer] = std::thread([&file, writer] {
            for (int number = writer; number < 40; number += 4) {
                EXPECT_TRUE(file.save(entry_for(number)));
                EXPECT_TRUE(file.find("gpu", entry_for(number).problem));
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(ResultsFile(path).entries().size(), 40U);
}

TEST_F(Results, WaitsForTheLockAndFollowsAReplacedFile) {
    std::optional<tune::detail::SharedFile> holder(std::in_place);
    ASSERT_FALSE(holder->open_to_append(path));
    ASSERT_FALSE(holder->lock(LOCK_EX, {}));
    tune::detail::SharedFile impatient;
    ASSERT_FALSE(impatient.open_to_read(path));
    EXPECT_EQ(impatient.lock(LOCK_SH, std::chrono::milliseconds(2)), std::errc::timed_out);

    std::thread writer([&] { EXPECT_TRUE(ResultsFile(path).save(entry_for(2))); });
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    EXPECT_EQ(read_text(path), "");
    write_text(directory / "edited", line_for(1));
    std::filesystem::rename(directory / "edited", path);
    holder.reset();
    writer.join();
    EXPECT_EQ(read_text(path), line_for(1) + line_for(2));
}

TEST_F(Results, DefaultPathFollowsTheEnvironment) {
    EXPECT_TRUE(succeeds(start_child([] {
        ::setenv("WAVETILE_CACHE_DIR", "/cache", 1);
        ::setenv("WAVETILE_TUNING_FILE", "mine.jsonl", 1);
        EXPECT_EQ(tune::default_results_path(), "mine.jsonl");
        ::setenv("WAVETILE_TUNING_FILE", "", 1);
        EXPECT_EQ(tune::default_results_path(), "/cache/tuning.jsonl");
        ::clearenv();
        EXPECT_TRUE(tune::default_results_path().empty());
    })));
}

}  // namespace
}  // namespace wavetile::test
