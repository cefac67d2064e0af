# As much of Homebrew as the formula uses.
# usage: ruby homebrew.rb FORMULA SYSTEM CPU VERSION PREFIX
require "digest"
require "fileutils"
require "pathname"
require "tmpdir"

PATH, SYSTEM, CPU_NAME, SYSTEM_VERSION, PREFIX = ARGV

SystemVersion = Data.define(:text) do
  def <(other) = Gem::Version.new(text) < Gem::Version.new(other)
end

module OS
  def self.mac? = SYSTEM == "macos"
  def self.linux? = SYSTEM == "linux"

  module Linux
    module Glibc
      def self.system_version = SystemVersion.new(SYSTEM_VERSION)
    end
  end
end

module MacOS
  def self.full_version = SystemVersion.new(SYSTEM_VERSION)
end

module Hardware
  module CPU
    def self.arm? = CPU_NAME == "arm"
    def self.intel? = CPU_NAME == "intel"
  end
end

class Pathname
  def install(paths) = FileUtils.mv(paths, tap(&:mkpath))
  def install_symlink(path) = (tap(&:mkpath) / path.basename).make_symlink(path)
end

module Download
  def url(text) = @path = text.delete_prefix("file://")
  def sha256(text) = @sha256 = text

  def stage(&)
    abort "wrong hash" unless Digest::SHA256.file(@path).hexdigest == @sha256
    Dir.mktmpdir do |folder|
      system("tar", "-xzf", @path, "-C", folder, exception: true)
      Dir.chdir(Dir["#{folder}/*"].first, &)
    end
  end
end

class Formula
  extend Download
  include FileUtils

  class << self
    %w[desc homepage version].each { |key| define_method(key) { |text| puts "#{key}: #{text}" } }
    %w[macos linux arm intel].each do |word|
      define_method("on_#{word}") { |&block| block.call if [SYSTEM, CPU_NAME].include?(word) }
    end
    def resources = @resources ||= []
    def resource(_, &) = resources << Object.new.extend(Download).tap { it.instance_eval(&) }
    def test(&) = define_method(:run_test, &)
  end

  def name = File.basename(PATH, ".rb")
  def resources = self.class.resources
  def bin = Pathname(PREFIX) / "bin"
  def libexec = Pathname(PREFIX) / "libexec"
  def odie(text) = abort(text)
  def assert_predicate(path, question) = path.public_send(question) || abort("#{path} fails")
end

load PATH
Demo.stage { Demo.new.install }
Demo.new.run_test
