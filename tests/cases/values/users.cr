class User
  def initialize(@name : String)
    @role = "admin"
    @age = -3
    @score = 1.5
    @level = 200_u8
  end
end

USERS = {} of String => User
1000.times { |i| USERS["key #{i}"] = User.new("ann #{i}") }
