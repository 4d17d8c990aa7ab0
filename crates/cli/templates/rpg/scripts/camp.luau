--!strict
-- Puts a bandit at each of its posts.

type Post = { loot: string, patrol: { vector } }

local Camp = { posts = { { loot = "Coin", patrol = { vector.zero } } } }

function Camp.start(self: Script & { posts: { Post } })
	for _, post in self.posts do
		world.spawn_prefab("prefabs/bandit.json", { position = post.patrol[1], fields = post })
	end
end

return Camp
