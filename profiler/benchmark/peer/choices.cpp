// Reads the file of winners, and appends to it.
#include "benchmark/peer/choices.hpp"

#include "host/failure.hpp"

namespace wavetile::profiler {

PeerChoices::PeerChoices(const std::string& path) {
    if (path.empty()) return;
    std::ifstream earlier(path);
    for (std::string line; std::getline(earlier, line);) {
        const std::size_t tab = line.rfind('\t');
        if (tab != std::string::npos) names_[line.substr(0, tab)] = line.substr(tab + 1);
    }
    file_.open(path, std::ios::app);
    if (!file_) throw Failure(path + " cannot be written");
}

std::optional<std::string> PeerChoices::find(const std::string& key) const {
    const auto found = names_.find(key);
    if (found == names_.end()) return std::nullopt;
    return found->second;
}

void PeerChoices::store(const std::string& key, const std::string& name) {
    names_[key] = name;
    if (file_.is_open() && !(file_ << key << '\t' << name << '\n' << std::flush)) {
        warn("the peer's choices can no longer be written");
        file_.close();
    }
}

}  // namespace wavetile::profiler
