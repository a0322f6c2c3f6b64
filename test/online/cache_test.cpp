// The cache, its keys and the headers' text. No compiler runs here.
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "online/fixture.hpp"
#include "support/scratch.hpp"

namespace wavetile::test {
namespace {

using steps::Cache;

TEST(Sha256, GivesTheStandardsExamples) {
    EXPECT_EQ(steps::Sha256::of("abc"),
              "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    // 56 bytes, which push the length into a block of its own.
    EXPECT_EQ(steps::Sha256::of("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
              "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
    EXPECT_EQ(steps::Sha256::of(std::string(1'000'000, 'a')),
              "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

TEST(CacheDirectory, FollowsTheFirstVariableThatIsSet) {
    const ScopedVariable own("WAVETILE_CACHE_DIR", nullptr);
    const ScopedVariable relative("XDG_CACHE_HOME", "relative");
    const ScopedVariable no_home("HOME", "");
    EXPECT_EQ(cache_directory().string(), "");
    const ScopedVariable home("HOME", "/h");
    EXPECT_EQ(cache_directory().string(), "/h/.cache/wavetile");
    const ScopedVariable xdg("XDG_CACHE_HOME", "/x");
    EXPECT_EQ(cache_directory().string(), "/x/wavetile");
    const ScopedVariable chosen("WAVETILE_CACHE_DIR", "/w");
    EXPECT_EQ(cache_directory().string(), "/w");
}

TEST(Environment, IsUnseenByAPrivilegedProcess) {
    const ScopedVariable chosen("WAVETILE_CACHE_DIR", "/w");
    // This style starts the program afresh, and a group that is not its user's makes it privileged.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    if (setegid(getgid() + 1) != 0) GTEST_SKIP() << "only root can take another group";
    EXPECT_EXIT(std::_Exit(cache_directory().empty() ? 0 : 1), testing::ExitedWithCode(0), "");
    EXPECT_EQ(setegid(getgid()), 0);
}

struct KeyParts {
    std::string text = "text";
    std::vector<std::string> flags{"-DA", "-DB"};
    steps::Toolchain toolchain{.name = "compiler 1", .build = "1"};
    steps::Destination destination{
        .target = Target::gfx908, .is_emulated = false, .architecture = "gfx908"};
    std::vector<steps::Header> headers{{.name = "wavetile/core/a.hpp", .text = "a"},
                                       {.name = "wavetile/emulator/b.hpp", .text = "b"}};

    std::string key() const {
        return steps::key_of({.text = text, .flags = flags, .headers = &headers}, toolchain,
                             destination, steps::digested(headers));
    }
};

TEST(CacheKey, ChangesWithEachThingThatShapesTheCode) {
    KeyParts parts;
    std::set<std::string> keys{parts.key()};
    const auto is_new = [&] { return keys.insert(parts.key()).second; };
    parts.text += ' ';
    EXPECT_TRUE(is_new());
    parts.flags = {"-DB", "-DA"};
    EXPECT_TRUE(is_new());
    parts.flags = {"-DB-DA"};
    EXPECT_TRUE(is_new());
    parts.toolchain.name = "compiler 2";
    EXPECT_TRUE(is_new());
    parts.toolchain.build = "2";
    EXPECT_TRUE(is_new());
    parts.destination.architecture = "gfx90a";
    EXPECT_TRUE(is_new());
    parts.headers[0].text += ' ';
    EXPECT_TRUE(is_new());
    parts.headers.pop_back();
    EXPECT_FALSE(is_new()) << "a GPU's kernel has the same key in every backend's build";
    parts.destination.is_emulated = true;
    EXPECT_TRUE(is_new());
    parts.headers.push_back({.name = "wavetile/emulator/b.hpp", .text = "c"});
    EXPECT_TRUE(is_new());
}

TEST(CacheKey, IsNotTrustedWhenOtherFilesAreRead) {
    const KeyParts parts;
    const auto reads = [&](const char* text, const char* flag = "-O3") {
        return steps::reads_other_files({.text = text, .flags = {flag}, .headers = &parts.headers});
    };
    EXPECT_FALSE(reads("#include \"wavetile/core/a.hpp\"\n# include <wavetile/core/a.hpp>\n#"));
    EXPECT_TRUE(reads("#include \"wavetile/core/a.hpp\"\n#  include \"mine.hpp\""));
    EXPECT_TRUE(reads("#include"));
    EXPECT_TRUE(reads("", "-include"));
}

class CacheTest : public WithOwnCache {
protected:
    const fs::path entry = root / "kernels" / "key";

    /// The warning is given once a process, so this is for a child. It exits with the number of
    /// warnings, plus 10 for each hit.
    [[noreturn]] static void use_twice_and_exit() {
        static int outcome = 0;
        set_warning_handler([](const std::string& sentence) {
            ++outcome;
            std::fprintf(stderr, "%s\n", sentence.c_str());
        });
        for (int i = 0; i < 2; ++i) {
            if (Cache().find("key")) outcome += 10;
            Cache().store("key", "code");
        }
        _exit(outcome);
    }

    static void expect_one_warning_and_no_hit(const char* words) {
        EXPECT_EXIT(use_twice_and_exit(), testing::ExitedWithCode(1), words);
    }
};

TEST_F(CacheTest, IsPrivateWhateverTheMask) {
    const mode_t mask = umask(0);
    Cache().store("key", "code");
    umask(mask);
    EXPECT_EQ(Cache().find("key"), "code");
    for (const fs::path& directory : {root.parent_path(), root, entry.parent_path()}) {
        EXPECT_EQ(fs::status(directory).permissions(), fs::perms::owner_all) << directory;
    }
    EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(CacheTest, TakesAnyDamageForAMissAndReplacesTheEntry) {
    Cache().store("other", "code");
    Cache().store("key", "code");
    const std::string whole = *steps::read_file(entry);
    std::vector<std::string> damaged{whole + '\0', *steps::read_file(root / "kernels/other")};
    for (std::size_t i = 0; i < whole.size(); ++i) {
        damaged.push_back(whole.substr(0, i));
        damaged.emplace_back(whole)[i] ^= 1;
    }
    for (const std::string& bytes : damaged) {
        require(steps::write_file(entry, bytes));
        ASSERT_EQ(Cache().find("key"), std::nullopt) << bytes;
        Cache().store("key", "code");
        ASSERT_EQ(Cache().find("key"), "code");
    }
}

TEST_F(CacheTest, ReadsOnlyPlainFilesThatNobodyElseCanWrite) {
    Cache().store("key", "code");
    fs::rename(entry, root / "elsewhere");
    fs::create_symlink(root / "elsewhere", entry);
    EXPECT_EQ(Cache().find("key"), std::nullopt);
    fs::remove(entry);
    ASSERT_EQ(mkfifo(entry.c_str(), S_IRWXU), 0);
    EXPECT_EQ(Cache().find("key"), std::nullopt);
    Cache().store("key", "code");
    ASSERT_EQ(Cache().find("key"), "code");
    fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
    EXPECT_EQ(Cache().find("key"), std::nullopt);
}

TEST_F(CacheTest, AvoidsADirectoryThatOthersCanWrite) {
    Cache().store("key", "code");
    fs::permissions(root, fs::perms::others_write, fs::perm_options::add);
    expect_one_warning_and_no_hit("cache must be yours");
    fs::permissions(root, fs::perms::owner_all);
    fs::permissions(entry.parent_path(), fs::perms::group_write, fs::perm_options::add);
    expect_one_warning_and_no_hit("kernels must be yours");
}

TEST_F(CacheTest, AvoidsSomeoneElsesDirectory) {
    Cache().store("key", "code");
    if (chown(entry.parent_path().c_str(), geteuid() + 1, getegid()) != 0) {
        GTEST_SKIP() << "only root can give a directory away";
    }
    expect_one_warning_and_no_hit("kernels must be yours");
}

TEST_F(CacheTest, WarnsOnceIfTheDirectoryCannotBeMade) {
    require(steps::write_file(root.parent_path(), "a file, in which not even root can write"));
    expect_one_warning_and_no_hit("cannot use .*cache: Not a directory");
}

TEST_F(CacheTest, WarnsOnceAndLeavesNothingIfTheDiskIsFull) {
    const auto use_with_no_room = [] {
        // The limit also binds the file that GoogleTest gives the child for its errors.
        const rlimit limit{.rlim_cur = steps::Sha256::digits, .rlim_max = steps::Sha256::digits};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &limit);
        use_twice_and_exit();
    };
    EXPECT_EXIT(use_with_no_room(), testing::ExitedWithCode(1), "cannot write in");
    EXPECT_TRUE(fs::is_empty(entry.parent_path()));
}

TEST_F(CacheTest, ShowsWholeEntriesWhileOtherProcessesReplaceThem) {
    const auto write_and_read = [](char letter) {
        constexpr std::size_t bytes = 20'000;
        for (int i = 0; i < 25; ++i) {
            Cache().store("key", std::string(bytes, letter));
            const auto found = Cache().find("key");
            if (!found || *found != std::string(bytes, found->front())) return EXIT_FAILURE;
        }
        return EXIT_SUCCESS;
    };
    std::vector<pid_t> children;
    for (char letter = 'a'; letter < 'i'; ++letter) {
        children.push_back(start_child([&] { EXPECT_EQ(write_and_read(letter), EXIT_SUCCESS); }));
    }
    for (const pid_t child : children) EXPECT_TRUE(succeeds(child));
    EXPECT_EQ(std::distance(fs::directory_iterator(entry.parent_path()), {}), 1);
}

TEST_F(CacheTest, AsksACompilerForItsVersionOnlyWhenItsFileChanges) {
    const fs::path program = scratch.path() / "compiler";
    const auto install = [&](const std::string& version) {
        require(steps::write_file(program, "#!/bin/sh\necho >>\"$0.runs\"\necho " + version));
        fs::permissions(program, fs::perms::owner_all);
    };
    install("9");
    EXPECT_EQ(require(steps::version_of(program, Cache())), "9");
    EXPECT_EQ(require(steps::version_of(program, Cache())), "9");
    EXPECT_EQ(steps::read_file(program.string() + ".runs"), "\n");
    install("10");
    EXPECT_EQ(require(steps::version_of(program, Cache())), "10");
}

using HeaderDirectory = WithOwnCache;

TEST_F(HeaderDirectory, GivesTheSameKeysAsTheEmbeddedHeaders) {
    EXPECT_EQ(require(steps::read_device_headers(WAVETILE_SOURCE_HEADERS)).digest,
              require(steps::device_headers()).digest);
}

TEST_F(HeaderDirectory, MustBeWholeAndOfThisVersion) {
    const auto is_refused = [&](const char* words) {
        return fails_with(steps::read_device_headers(root).status(), StatusCode::invalid_argument,
                          words);
    };
    EXPECT_TRUE(is_refused("has no wavetile/core/version.hpp"));
    const fs::path version = root / "wavetile/core/version.hpp";
    require(steps::write_file(version, "#define WAVETILE_VERSION \"" WAVETILE_VERSION "1\""));
    EXPECT_TRUE(is_refused("not of this program's version, " WAVETILE_VERSION));
    require(steps::write_file(version, "#define WAVETILE_VERSION \"" WAVETILE_VERSION "\""));
    EXPECT_TRUE(is_refused("wavetile/tensor cannot be read"));
}

}  // namespace
}  // namespace wavetile::test
