import type {
  Comment,
  CommentAudience,
  NewComment,
  NewView,
  SavedView,
  SavedViews,
  SearchResults,
  Waiting,
} from "../common/protocol/collaboration.ts";
import type { Choices, Page } from "../common/protocol/records.ts";
import type { WriteHeaders } from "../common/protocol/routes/route.ts";
import { BaseClient } from "./base-client.ts";

/** Overviews, saved views and comments. */
export class CollaborationClient extends BaseClient {
  waiting(): Promise<Waiting> {
    return this.call("waiting");
  }

  search(search: string, signal?: AbortSignal): Promise<SearchResults> {
    return this.call("search", { query: { search }, signal });
  }

  views(): Promise<SavedViews> {
    return this.call("listViews");
  }

  saveView(body: NewView): Promise<SavedView> {
    return this.call("saveView", { body });
  }

  removeView(id: string): Promise<void> {
    return this.call("removeView", { params: { id } });
  }

  comments(entity: string, id: string, after?: string): Promise<Page<Comment>> {
    return this.call("listComments", { params: { entity, id }, query: { after } });
  }

  comment(
    entity: string,
    id: string,
    body: NewComment,
    options?: Pick<WriteHeaders, "idempotencyKey">,
  ): Promise<Comment> {
    return this.call("addComment", { ...options, params: { entity, id }, body });
  }

  removeComment(entity: string, id: string, commentId: string): Promise<void> {
    return this.call("removeComment", { params: { entity, id, comment: commentId } });
  }

  audience(entity: string, id: string): Promise<CommentAudience> {
    return this.call("commentAudience", { params: { entity, id } });
  }

  people(entity: string, id: string, search: string, signal?: AbortSignal): Promise<Choices> {
    return this.call("listPeople", { params: { entity, id }, query: { search }, signal });
  }
}
