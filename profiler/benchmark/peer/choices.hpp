// The winners of earlier searches. It holds no times: those are measured in every run.
#pragma once

#include <fstream>
#include <map>
#include <optional>
#include <string>

namespace wavetile::profiler {

/// Each line of the file is a key, a tab and a candidate's name. A key's last line counts.
class PeerChoices {
public:
    /// With an empty path, choices last only as long as this object.
    explicit PeerChoices(const std::string& path);

    std::optional<std::string> find(const std::string& key) const;
    void store(const std::string& key, const std::string& name);

private:
    std::map<std::string, std::string> names_;
    std::ofstream file_;
};

}  // namespace wavetile::profiler
