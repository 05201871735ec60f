import type {
  ApiToken,
  ApiTokenRequest,
  ChangePasswordRequest,
  DemoSignInRequest,
  NewApiToken,
  PasswordLink,
  PasswordResetRequest,
  SetPasswordRequest,
  SetupRequest,
  SignInRequest,
  SignUpRequest,
  VerifySignUpRequest,
} from "../common/protocol/accounts.ts";
import type { WriteHeaders } from "../common/protocol/routes/route.ts";
import { BaseClient } from "./base-client.ts";

/** Signing in and up, passwords and API tokens. */
export class AccountsClient extends BaseClient {
  signIn(body: SignInRequest): Promise<void> {
    return this.call("signIn", { body });
  }

  signInToDemo(body: DemoSignInRequest): Promise<void> {
    return this.call("signInToDemo", { body });
  }

  signUpToDemo(body: SignUpRequest): Promise<{ readonly path: string }> {
    return this.call("signUpToDemo", { body });
  }

  signOut(): Promise<void> {
    return this.call("signOut");
  }

  setUp(body: SetupRequest): Promise<void> {
    return this.call("setUp", { body });
  }

  passwordLink(userId: string): Promise<PasswordLink> {
    return this.call("makePasswordLink", { params: { id: userId } });
  }

  setPassword(body: SetPasswordRequest): Promise<void> {
    return this.call("setPassword", { body });
  }

  resetPassword(body: PasswordResetRequest): Promise<void> {
    return this.call("resetPassword", { body });
  }

  invite(userId: string, options?: Pick<WriteHeaders, "idempotencyKey">): Promise<void> {
    return this.call("invite", { ...options, params: { id: userId } });
  }

  signUp(body: SignUpRequest): Promise<void> {
    return this.call("signUp", { body });
  }

  verifySignUp(body: VerifySignUpRequest): Promise<void> {
    return this.call("verifySignUp", { body });
  }

  changePassword(body: ChangePasswordRequest): Promise<void> {
    return this.call("changePassword", { body });
  }

  tokens(): Promise<{ readonly items: readonly ApiToken[] }> {
    return this.call("listTokens");
  }

  createToken(body: ApiTokenRequest): Promise<NewApiToken> {
    return this.call("createToken", { body });
  }

  revokeToken(id: string): Promise<void> {
    return this.call("revokeToken", { params: { id } });
  }
}
